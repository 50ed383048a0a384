// What follows Submit or the deadline: deliver the rest, tell the server, and say so only when both are done.
import { say } from "/static/js/say.js";
import { $, download } from "./elements.js";
import { Refused } from "./server.js";

const RETRY_MS = 3000;

/** Shows one of the page's sections in place of the others. */
export function showOnly(id) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  for (const part of document.querySelectorAll("[data-stage]")) part.hidden = part.dataset.stage !== id;
  document.querySelector(`[data-stage="${id}"] h1[tabindex]`)?.focus();
}

async function submit(door) {
  for (;;) {
    try {
      return await door("status", { body: { status: "submitted" } });
    } catch (error) {
      // The session has ended in some other way.
      if (error instanceof Refused) return;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export async function finish({ spool, shipper, door, clock, admission }) {
  showOnly("sending");
  await shipper.drained();
  if (spool.notes.has("submitted")) {
    await submit(door);
  } else {
    // The server submits at the deadline by itself. If it has time left, this machine's clock was wrong.
    await clock.check();
    if (clock.running) return location.reload();
  }
  $("time-was-up").hidden = spool.notes.has("submitted") || clock.msLeft > 0;
  showOnly(admission.practice ? "practised" : "done");
  $("own-record").onclick = () =>
    door("own-record").then((record) => download("my-workprint-record.json", record), (error) => say(error.message));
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
