// What follows Submit or the deadline: deliver the rest, tell the server, and say so only when both are done.
import { say } from "/static/js/say.js";
import { $, download } from "./elements.js";
import { Refused, Replaced } from "./server.js";

const RETRY_MS = 3000;

/** Shows one of the page's sections in place of the others. */
export function showOnly(id) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const part of document.querySelectorAll("[data-stage]")) part.hidden = part.dataset.stage !== id;
  document.querySelector(`[data-stage="${id}"] h1[tabindex]`)?.focus();
}

async function submit(api) {
  for (;;) {
    try {
      return await api("status", { body: { status: "submitted" } });
    } catch (error) {
      if (error instanceof Replaced) throw error;
      // The session has ended in some other way.
      if (error instanceof Refused) return;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** Throws `Replaced` if the work was not submitted because another client has the session. */
export async function finish(session) {
  const { spool, shipper, api, clock, admission } = session;
  showOnly("sending");
  await shipper.drained();
  if (session.stopped) return;
  if (spool.notes.has("submitted")) {
    await submit(api);
  } else {
    // The server submits at the deadline by itself. If it says that time is left, this machine's clock was wrong, so
    // reload and carry on.
    await clock.check();
    if (clock.running && !session.stopped) return location.reload();
  }
  if (session.stopped) return;
  $("time-was-up").hidden = spool.notes.has("submitted") || clock.msLeft > 0;
  showOnly(admission.practice ? "practised" : "done");
  $("own-record").onclick = () =>
    api("own-record").then((record) => download("my-workprint-record.json", record), (error) => say(error.message));
  if (spool.notes.has("submitted") || clock.over) {
    // The next person at a shared computer should not find the work, unless this is its only copy.
    if (!spool.notes.has("undelivered")) {
      spool.clear("files");
      spool.put("notes", "refused", null);
    }
    spool.put("notes", "chat", null);
    spool.put("notes", "ended", true);
  }
}
