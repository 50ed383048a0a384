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
import { randomId, sessionDoor } from "./server.js";
import { Shipper } from "./shipper.js";
import { Spool } from "./spool.js";

const sessionId = location.hash.slice(1);

/** Only one tab may edit, or each would overwrite the other. The newest wins. */
function takeOver(stepAside) {
  const key = `workprint-tab-${sessionId}`;
  localStorage.setItem(key, randomId());
  addEventListener("storage", (event) => event.key === key && stepAside());
}

/** Keeps a copy of the page, so that it reloads during an outage. Browsers allow that on HTTPS and loopback only. */
async function keepForOutages() {
  if (!navigator.serviceWorker) return;
  await navigator.serviceWorker.register("/workspace-offline.js", { scope: "/workspace" });
  await document.fonts.ready;
  const loaded = performance.getEntriesByType("resource").map(({ name }) => new URL(name).pathname);
  const needed = new Set(["/workspace", "/static/workspace/editor.css", ...loaded.filter((path) => path.startsWith("/static/"))]);
  await (await caches.open("workprint-workspace")).addAll(needed);
}

const isUnkept = (spool) => spool.failing && !spool.notes.has("ended");

function showDelivery({ spool, shipper }) {
  const offline = shipper.trouble && !shipper.refused;
  const kept = spool.failing ? ["bad", "Not saved"] : offline ? ["warn", "Offline"] : ["good", "Saved"];
  const unsent = shipper.refused || spool.notes.has("undelivered");
  const [tone, text] = unsent ? ["bad", "Not sent"] : kept;
  if ($("delivery").textContent !== text) Object.assign($("delivery"), { className: `badge ${tone}`, textContent: text });
  $("offline").hidden = !offline || spool.failing;
  $("unkept").hidden = !isUnkept(spool);
  $("unkept-offline").hidden = !offline;
  $("unkept-online").hidden = offline;
  $("refused").hidden = !unsent;
  if (unsent) $("refusal").textContent = shipper.refused ? shipper.trouble.message : "The text of a file was refused.";
}

/** A narrow window shows one part at a time. */
function showPane(name) {
  $("desk").dataset.pane = name;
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
  recording.emit("session.ended");
  recording.close();
}

async function start() {
  let leave = () => {};
  let replaced = false;
  let spool = null;
  takeOver(() => {
    replaced = true;
    leave();
    spool?.release();
    showOnly("elsewhere");
  });
  spool = await Spool.open(sessionId);
  const admission = spool.notes.get("admission");
  if (!admission) return showOnly("unknown");
  const door = sessionDoor(admission);
  const session = { spool, admission, door, shipper: new Shipper(spool), clock: new Clock(spool, door) };
  const { shipper, clock } = session;

  leave = () => {
    leave = () => {};
    session.files?.save();
    session.recording?.close();
    shipper.part();
  };
  addEventListener("pagehide", () => {
    leave();
    spool.part();
  });
  addEventListener("beforeunload", (event) => {
    // Work in progress is sent on return, but someone who has submitted may never come back.
    const sending = !document.querySelector('[data-stage="sending"]').hidden;
    if ((spool.events.size && sending) || (isUnkept(spool) && !replaced)) event.preventDefault();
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
  keepForOutages().catch(() => {});
  const ended = spool.notes.has("submitted") || spool.notes.has("ended");
  if (clock.running && !ended && !replaced) await work(session);
  if (!replaced) await finish(session);
}

for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
$("here").onclick = () => location.reload();
// A page that comes back from the browser's history has closed its stream.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("hashchange", () => location.reload());
await start();
