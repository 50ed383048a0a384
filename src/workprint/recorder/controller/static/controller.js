// Shows the controller's state, and passes on what the person asks for.
import { $, answerOf, ask, element, list, redraw, say, showNotice } from "./dom.js";
import { showOffer, startRequest } from "./setup.js";

const POLL_MS = 700;

const HEADLINES = {
  launching: ["Starting…", "Recording has begun, and the editor is on its way."],
  awaiting_ide_stream: ["Waiting for the editor"],
  awaiting_browser_stream: ["Waiting for the managed browser"],
  awaiting_desktop_stream: ["Waiting for the desktop recorder"],
  ready_to_score: ["Everything is being recorded", "Work in the editor. Come back here when you have finished."],
  interrupted: ["This session was interrupted", "What was recorded is safe, and an editor that stayed open is still recording. Resume to carry on."],
};
const VERDICTS = { clean: "Clean", review: "Needs a look", invalid: "Cannot be relied on" };

let shown = null;
let finished = false;
// Counts the user's actions, so that a poll which began before one does not redraw the older state.
let steps = 0;

function show(view) {
  const section = view.live ? "live" : view.phase === "idle" ? "setup" : "ended";
  finished = view.phase === "ended" && !view.ended.practice;
  $("lost").hidden = true;
  document.body.dataset.phase = view.phase;
  document.body.classList.toggle("invited", view.invited);
  showBadge(view.phase === "interrupted" ? "Interrupted" : view.live ? "Recording" : "Not recording");
  say("outage", view.outage && `Your work is safe on this computer, and will be sent when the server takes it. ${view.outage}`);
  say("abandoned", view.ended && (view.ended.failure ?? "The last session was abandoned. Its files are still in their folder."));
  for (const id of ["setup", "live", "ended"]) $(id).hidden = id !== section;
  if (section === "live") showLive(view);
  if (section === "ended") showEnded(view);
  if (section === shown) return;
  if (shown) $(section).querySelector("h1").focus();
  shown = section;
  $("confirm").close();
  if (section === "setup") showOffer().catch((error) => say("error", error.message));
}

function showBadge(text) {
  document.title = text === "Recording" ? "Recording · Workprint" : "Workprint";
  $("recording").classList.toggle("on", text === "Recording");
  say("recording", text);
}

/** Shows that the controller has stopped, and hides the session's state and buttons, which no longer apply. */
function showStopped() {
  document.body.dataset.phase = "stopped";
  showBadge("Stopped");
  for (const id of ["setup", "live", "outage", "error"]) $(id).hidden = true;
  $("own-record").hidden = $("dismiss").hidden = true;
  $("confirm").close();
  // The outcome of a session that was delivered stays true.
  $("ended").hidden = !finished;
  $("lost").hidden = finished;
}

function showLive({ phase, live, invited }) {
  const [headline, advice] = HEADLINES[phase];
  const closed = phase === "ready_to_score" && live.parts.some(({ readiness }) => !readiness.ready);
  say("name", live.name);
  say("headline", closed ? "Part of the session is not running" : headline);
  say("advice", closed ? "Open it again to carry on, or end the session." : (advice ?? `${live.missing} The session cannot be scored without it.`));
  say("where", live.folder);
  say("session-id", live.id);
  say("phase", phase);
  say("clock", live.seconds_left === null ? null : `${asClock(live.seconds_left)} left`);
  say("submit", invited ? "End And Submit Session" : "End And Score Session");
  $("submit").disabled = Boolean(live.missing) || phase === "launching";
  $("submit").classList.toggle("primary", phase !== "interrupted");
  $("resume").hidden = phase !== "interrupted";
  list("parts", live.parts, partRow);
  showNotice("notice-now", live.notice);
  redraw("task", live.task_html, (task) => {
    // The controller renders it from Markdown, with any HTML escaped.
    task.innerHTML = live.task_html;
    for (const link of task.querySelectorAll("a")) link.target = "_blank";
  });
}

function partRow({ name, readiness }) {
  const mark = element("span", { className: `mark ${readiness.ready ? "ready" : ""}`, ariaHidden: "true" }, readiness.ready ? "✓" : "!");
  const row = element("li", {}, mark, element("p", {}, element("strong", {}, name), readiness.detail));
  if (readiness.is_page) {
    const className = readiness.ready ? "button" : "button primary";
    row.append(element("a", { href: "editor", target: "_blank", className }, "Open the editor"));
  } else if (readiness.can_reopen) {
    const onclick = () => take(`reopen?part=${encodeURIComponent(name)}`);
    row.append(element("button", { onclick, ariaLabel: `Reopen ${name}` }, "Reopen"));
  }
  return row;
}

function outcomeOf({ done, score, failure, abandoned, practice, replaced }, invited) {
  if (replaced) {
    const rest = done ? "You can close this page and stop the Workprint command." : "Keep the Workprint command running for a moment.";
    const kept = "Work that had not reached the server by then is not submitted, but is kept for the reviewer. Your files stay in their folder.";
    return ["This task was continued elsewhere", `A new link was used, so carry on there. Recording has stopped on this computer. ${kept} ${rest}`];
  }
  if (!done) return ["Finishing…", "Your files are being saved and the record sent. Keep the Workprint command running."];
  if (failure && !score) return ["The session has ended, with a problem", "Your files are still in their folder."];
  if (practice) return ["The practice run is over", "Nobody reviews it, and your invitation is still unused."];
  if (abandoned) return ["Session abandoned", "Recording has stopped, and it will not be scored."];
  if (invited) return ["Your work is submitted", "Recording has stopped. You can close this page and stop the Workprint command."];
  return ["Session scored", "Recording has stopped."];
}

function showEnded({ ended, invited }) {
  const { done, score, failure, practice, replaced } = ended;
  const [outcome, detail] = outcomeOf(ended, invited);
  say("dismiss", invited ? practice && "Go to the real task" : "Start another session");
  $("own-record").hidden = !invited || !done || replaced;
  say("outcome", outcome);
  say("outcome-detail", [!replaced && ended.note, detail].filter(Boolean).join(" "));
  say("failure", failure);
  $("score").hidden = !score;
  if (!score) return;
  say("haci", score.haci === null ? "Not scored" : `${Math.round(score.haci)} of 100`);
  say("verdict", VERDICTS[score.verdict]);
  say("archetype", score.haci === null ? "Too little code to say" : score.archetype);
  list("facts", [score.haci_reason, ...score.facts].filter(Boolean));
  $("review").href = score.url;
}

function asClock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  return `${hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes}:${String(rest).padStart(2, "0")}`;
}

async function take(step, body = {}) {
  say("error", null);
  try {
    const view = await ask(step, body);
    steps += 1;
    show(view);
  } catch (error) {
    say("error", error.message);
    $("error").scrollIntoView({ block: "nearest" });
  }
}

async function takeIfSure(step, title, detail, yes) {
  say("confirm-title", title);
  say("confirm-detail", detail);
  say("confirm-yes", yes);
  if (await answerOf("confirm")) await take(step);
}

async function poll() {
  const before = steps;
  const view = await ask("state").catch(() => null);
  setTimeout(poll, POLL_MS);
  if (!view) showStopped();
  else if (before === steps) show(view);
}

$("start-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  $("start").disabled = true;
  await take("start", startRequest(event.submitter));
  $("start").disabled = false;
});
$("resume").addEventListener("click", () => take("resume"));
$("dismiss").addEventListener("click", () => take("dismiss"));
$("submit").addEventListener("click", () =>
  takeIfSure("submit", "End this session?", "Open files are saved, the editor closes, and you cannot come back to it.", "Yes, end it"),
);
$("abandon").addEventListener("click", () =>
  takeIfSure("abandon", "Abandon this session?", "It is never scored, and you cannot come back to it. Your files stay in their folder.", "Yes, abandon it"),
);
poll();
