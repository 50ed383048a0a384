// Links into the replay: #t=MILLISECONDS&file=PATH&line=NUMBER. Without t, the end.
import { byId } from "../dom.js";
import { openTab, showEvidence, showLine } from "./side-panel.js";

export function linkToMoment(player, code) {
  const place = new URLSearchParams({ t: Math.floor(player.ms) });
  if (player.path !== null) place.set("file", player.path);
  if (player.path !== null && code.chosen) place.set("line", code.chosen);
  return `${location.origin}${location.pathname}#${place}`;
}

export function followLinks(player, code) {
  function visit(hash) {
    const place = new URLSearchParams(hash.slice(1));
    if (!place.has("t") && !place.has("file")) return false;
    player.goTo(place.has("t") ? Number(place.get("t")) || 0 : player.duration);
    const path = place.get("file");
    const exists = player.replay.buffers.has(path);
    if (exists) player.open(path);
    const line = parseInt(place.get("line"));
    if (exists && line) showLine(player, code.choose(line));
    if (place.has("play")) {
      openTab("chat");
      player.play();
    }
    return true;
  }

  function reveal() {
    byId("player").scrollIntoView();
    byId("player").focus({ preventScroll: true });
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || !visit(link.hash)) return;
    event.preventDefault();
    if (link.closest("#moments")) openTab("chat");
    if (link.closest("#player")) {
      byId("player").scrollIntoView({ block: "nearest" });
      return history.replaceState(null, "", link.hash);
    }
    // So that Back returns to where the reader was.
    history.pushState(null, "", link.hash);
    reveal();
    if (!link.matches(".evidence")) return;
    showEvidence(link.nextElementSibling.content.cloneNode(true));
    byId("evidence").firstElementChild.focus();
  });
  addEventListener("hashchange", () => visit(location.hash) && reveal());
  if (visit(location.hash)) reveal();
}
