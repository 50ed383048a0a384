// Pointer interaction and pins on the replay's timeline.
import { byId, element } from "../dom.js";
import { clock } from "../times.js";

/** Scrubbing, the playhead, and what the pointer is over. The server draws the lanes. */
export function runTimeline(player) {
  const [timeline, tip] = [byId("timeline"), byId("tip")];
  const percent = (ms) => `${(100 * ms) / (player.duration || 1)}%`;

  function under({ clientX, target }, snaps) {
    const { left, width } = timeline.querySelector(".track").getBoundingClientRect();
    const mark = snaps ? target.closest("[data-label]") : null;
    const pointed = Math.round(Math.min(Math.max((clientX - left) / width, 0), 1) * player.duration);
    return { ms: mark && !mark.matches("rect") ? Number(mark.dataset.ms) : pointed, label: mark?.dataset.label };
  }

  timeline.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    player.goTo(under(event, true).ms);
    timeline.setPointerCapture(event.pointerId);
  });
  timeline.addEventListener("pointermove", (event) => {
    const dragging = timeline.hasPointerCapture(event.pointerId);
    const { ms, label } = under(event, !dragging);
    if (dragging && event.movementX) player.seek(ms);
    tip.hidden = false;
    tip.textContent = [clock(ms), label].filter(Boolean).join(" · ");
    tip.style.left = percent(ms);
    tip.style.translate = `-${percent(ms)}`;
  });
  timeline.addEventListener("pointerleave", () => (tip.hidden = true));

  function pin(item, className, label) {
    const made = element("span", { className: `pin ${className}` });
    Object.assign(made.dataset, { ms: item.dataset.ms, label });
    made.style.left = percent(item.dataset.ms);
    return made;
  }

  function drawPins() {
    const all = (selector) => [...document.querySelectorAll(selector)];
    byId("pins").replaceChildren(
      ...all("#moments [data-ms]").map((item) => pin(item, "of-moment", item.querySelector("b").textContent)),
      ...all("#pinned [data-ms]").map((item) => pin(item, "of-note", `Note: ${item.querySelector("p").textContent.slice(0, 100)}`)),
    );
  }

  document.addEventListener("swapped", drawPins);
  player.watch(({ loaded }) => {
    if (loaded) drawPins();
    byId("playhead").style.left = percent(player.ms);
    timeline.ariaValueMax = player.duration;
    timeline.ariaValueNow = Math.floor(player.ms);
    timeline.ariaValueText = `${clock(player.ms)} of ${clock(player.duration)}`;
  });
}
