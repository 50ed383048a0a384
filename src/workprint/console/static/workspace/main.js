// The browser workspace. The page is the same for everyone: the session comes from this browser's own storage.
import { say } from "/static/js/say.js";
import { offerAssistant } from "./assistant.js";
import { Clock } from "./clock.js";
import { $, download } from "./elements.js";
import { finish, showOnly } from "./ending.js";
import { Files } from "./files.js";
import { showMarkdown } from "./markdown.js";
import { Recording } from "./recording.js";
import { offerTests } from "./running.js";
import { Replaced, sessionApi, workspaceUrl } from "./server.js";
import { Shipper } from "./shipper.js";
import { Spool } from "./spool.js";
import { takeOverFromOtherTabs } from "./tabs.js";

const sessionId = new URLSearchParams(location.search).get("session");

/** Keeps a copy of the page, so that it reloads during an outage. Browsers allow that on HTTPS and loopback only. */
async function cacheForOffline({ link, practice }) {
  if (!navigator.serviceWorker) return;
  for (const scope of ["/workspace", "/invite/"]) await navigator.serviceWorker.register("/workspace-offline.js", { scope });
  const cache = await caches.open("workprint-workspace");
  if (!practice) await cache.put(link, Response.redirect(new URL(workspaceUrl(sessionId), location)));
  await document.fonts.ready;
  const loaded = performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname);
  const needed = new Set(["/workspace", "/static/workspace/editor.css", ...loaded.filter((path) => path.startsWith("/static/"))]);
  await cache.addAll(needed);
}

const isUnsaved = (spool) => spool.failing && !spool.notes.has("ended");

function showDelivery({ spool, shipper }) {
  const offline = shipper.lastError && !shipper.refused;
  const kept = spool.failing ? ["bad", "Not saved"] : offline ? ["warn", "Offline"] : ["good", "Saved"];
  const unsent = shipper.refused || spool.notes.has("undelivered");
  const [tone, text] = unsent ? ["bad", "Not sent"] : kept;
  if ($("delivery").textContent !== text) Object.assign($("delivery"), { className: `badge ${tone}`, textContent: text });
  $("offline").hidden = !offline || spool.failing;
  $("unkept").hidden = !isUnsaved(spool);
  $("unkept-offline").hidden = !offline;
  $("unkept-online").hidden = offline;
  $("refused").hidden = !unsent;
  if (unsent) $("refusal").textContent = shipper.refused ? shipper.lastError.message : "The text of a file was refused.";
}

/** A narrow window shows one part at a time. */
function showPane(name) {
  $("workspace").dataset.pane = name;
  for (const button of $("panes").children) button.ariaCurrent = button.value === name || null;
}

/** Resolves when the candidate submits or time is up. */
async function work(session) {
  const { spool, clock, admission } = session;
  showOnly("working");
  const recording = (session.recording = session.shipper.recording = new Recording(spool));
  const files = (session.files = new Files(spool, recording));
  showMarkdown($("statement"), admission.manifest.task_prompt);
  for (const button of $("panes").children) button.onclick = () => showPane(button.value);
  offerAssistant(session, () => showPane("code"));
  offerTests(session);
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || recording.closed) return;
    if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter") return $("run").click();
    files.save();
    say("Your work is saved as you type.");
  });
  $("submit").onclick = () => $("submitting").showModal();
  const submitted = new Promise((resolve) => ($("submitting").querySelector("form").onsubmit = resolve));
  await Promise.race([clock.run(), submitted.then(() => spool.put("notes", "submitted", true))]);
  files.save();
  recording.end(files.recordedPaths);
}

async function start() {
  const session = { stopped: false };
  const closeStream = () => {
    session.files?.save();
    session.recording?.close();
  };
  /** Another tab, browser or machine has the session, so this page must change nothing more. */
  const stop = (stage) => {
    if (session.stopped) return;
    session.stopped = true;
    closeStream();
    session.spool?.release();
    showOnly(stage);
  };
  takeOverFromOtherTabs(sessionId, () => {
    stop("elsewhere");
    session.shipper?.sendOnUnload();
  });
  const spool = await Spool.open(sessionId);
  const admission = spool.notes.get("admission");
  if (session.stopped) return spool.release();
  if (!admission) return showOnly("unknown");
  const api = sessionApi(admission);
  const { shipper, clock } = Object.assign(session, { spool, admission, api, shipper: new Shipper(spool), clock: new Clock(spool, api) });
  Promise.race([shipper.replaced, clock.replaced]).then(() => stop("replaced"));

  addEventListener("pagehide", () => {
    closeStream();
    shipper.sendOnUnload();
    spool.saveFallbackCopy();
  });
  addEventListener("beforeunload", (event) => {
    // Warn before closing while a submission is still being sent, since the candidate may never reopen the page. Unsent
    // work in progress needs no warning: it is sent when they return.
    const sending = !document.querySelector('[data-stage="sending"]').hidden;
    if ((spool.events.size && sending) || (isUnsaved(spool) && !session.stopped)) event.preventDefault();
  });
  shipper.addEventListener("change", () => showDelivery(session));
  $("rescue").onclick = () => {
    const events = [...(spool.notes.get("refused") ?? []), ...spool.events.values()];
    download("my-work.json", { files: Object.fromEntries(spool.files), events });
  };
  $("back").href = admission.link;
  $("task-name").textContent = admission.manifest.name;
  document.title = `${admission.manifest.name} · Workprint`;

  await clock.check();
  cacheForOffline(admission).catch(() => {});
  const ended = spool.notes.has("submitted") || spool.notes.has("ended");
  if (clock.running && !ended && !session.stopped) await work(session);
  if (session.stopped) return;
  try {
    await finish(session);
  } catch (error) {
    if (!(error instanceof Replaced)) throw error;
    stop("replaced");
  }
}

for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
$("here").onclick = () => location.reload();
// A page that comes back from the browser's history has closed its stream.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
await start();
