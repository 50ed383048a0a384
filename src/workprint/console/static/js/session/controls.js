// The buttons under the replay, and their keys.
import { copy } from "../say.js";
import { byId } from "../dom.js";
import { clock } from "../times.js";
import { timesOf } from "./following.js";
import { linkToMoment } from "./links.js";
import { openTab } from "./side-panel.js";

const JUMP_MS = 10_000;

export function runControls(player, code) {
  const [speed, skipIdle, note] = [byId("speed"), byId("skip-idle"), byId("new-note")];

  function readSettings() {
    player.speed = Number(speed.value);
    player.skipsIdle = skipIdle.checked;
  }

  function changeSpeed(by) {
    speed.selectedIndex = Math.min(Math.max(speed.selectedIndex + by, 0), speed.length - 1);
    readSettings();
  }

  function writeNote() {
    player.pause();
    openTab("notes");
    note.elements.text.focus();
  }

  readSettings();
  speed.onchange = skipIdle.onchange = readSettings;
  note.elements.text.onfocus = () => player.pause();
  byId("play").onclick = () => player.toggle();
  byId("step-back").onclick = () => player.step(-1);
  byId("step-on").onclick = () => player.step(1);
  byId("add-note").onclick = writeNote;
  byId("copy-link").onclick = () => copy(linkToMoment(player, code));
  byId("show-keys").onclick = () => byId("keys").showModal();

  const actions = {
    " ": () => player.toggle(),
    k: () => player.toggle(),
    ArrowLeft: () => player.step(-1),
    ArrowRight: () => player.step(1),
    j: () => player.seek(player.ms - JUMP_MS),
    l: () => player.seek(player.ms + JUMP_MS),
    "[": () => player.goTo(timesOf("moments").findLast((ms) => ms < player.ms) ?? 0),
    "]": () => player.goTo(timesOf("moments").find((ms) => ms > player.ms) ?? player.duration),
    Home: () => player.goTo(0),
    End: () => player.goTo(player.duration),
    "-": () => changeSpeed(-1),
    "+": () => changeSpeed(1),
    "=": () => changeSpeed(1),
    s: () => skipIdle.click(),
    c: () => code.focus(),
    n: writeNote,
    d: () => byId("decision")?.querySelector("input:checked, fieldset:not(:has(:checked)) input").focus(),
    "?": () => byId("keys").showModal(),
  };
  // Only while the focus is in the replay, so that a letter typed or dictated elsewhere does nothing.
  byId("player").addEventListener("keydown", (event) => {
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    // Many layouts need AltGr, which counts as Ctrl and Alt, for the brackets.
    const chord = (event.ctrlKey || event.metaKey || event.altKey) && !"[]".includes(event.key);
    const takesKey = event.target.matches(event.key === " " ? "textarea, select, input, button, summary" : "textarea, select");
    if (!action || chord || event.metaKey || takesKey || event.defaultPrevented) return;
    event.preventDefault();
    action();
    // Seeking back can hide the focused link. Move the focus to the player, so that the shortcuts keep working.
    if (!event.target.checkVisibility() && [event.target, document.body].includes(document.activeElement)) {
      byId("player").focus({ preventScroll: true });
    }
  });

  player.watch(() => {
    for (const now of document.querySelectorAll("#player .now")) now.textContent = clock(player.ms);
    byId("duration").textContent = clock(player.duration);
    byId("play").ariaLabel = player.playing ? "Pause" : "Play";
    note.elements.ms.value = Math.floor(player.ms);
  });
}
