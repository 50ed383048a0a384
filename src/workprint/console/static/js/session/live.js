// Polls for updates while a session is running or being scored.
import { byId, fetchPart } from "../dom.js";
import { say } from "../say.js";
import { swap } from "../swap.js";

const EVERY_MS = 2000;
const CHANGING = ["created", "active", "submitted"];

/** Keeps the page of a session that is running, or being scored, up to date. */
export async function pollForUpdates(load) {
  const { status } = byId("recording").dataset;
  let pause = EVERY_MS;
  while (CHANGING.includes(status)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    if (document.hidden) continue;
    const started = performance.now();
    try {
      const parts = await fetchPart(`${byId("player").dataset.address}/replay?seen=${byId("recording").dataset.seen}`);
      if (!parts) continue;
      const moved = parts.getElementById("recording").dataset.status !== status;
      if (moved && [...document.querySelectorAll("textarea")].every((box) => box.value === box.defaultValue)) {
        return location.reload();
      }
      if (moved) return say("The session has moved on. Send what you are writing, then reload the page.");
      // If the update removes the focused element, focus the player, or keyboard users would land at the top.
      const held = document.activeElement;
      swap(parts.children);
      if (!held.isConnected) byId("player").focus({ preventScroll: true });
      load();
    } catch (error) {
      say(error.message);
      if (error.status < 500 && error.status !== 429) return;
    } finally {
      // Each request replays the whole session on the server, so poll less often when it is slow.
      pause = Math.max(EVERY_MS, 5 * (performance.now() - started));
    }
  }
}
