// Keeps the chat, terminal, key moments and screenshots in step with the replay's time.
import { byId } from "../dom.js";
import { clock } from "../times.js";

const timesIn = (list) => [...list.children].filter((item) => item.dataset.ms).map((item) => Number(item.dataset.ms));

export const timesOf = (id) => timesIn(byId(id));

/** Tells `draw` how many of a list's entries have happened, whenever that changes. */
function follow(player, id, draw) {
  let times = [];
  let past;
  player.watch(({ loaded }) => {
    if (loaded) times = timesOf(id);
    const count = times.findLastIndex((ms) => ms <= player.ms) + 1;
    if (loaded || count !== past) draw(byId(id), count, count !== past);
    past = count;
  });
}

export function scrollToLatest(list) {
  const latest = list.querySelector(":scope > .latest");
  if (latest) list.parentElement.scrollTop = latest.offsetTop - 6;
}

/** Hides chat messages and commands that come after the player's time, and highlights the current key moment. */
export function followAlong(player) {
  for (const id of ["conversation", "commands"]) {
    follow(player, id, (list, count, moved) => {
      // If the latest entry is an answer, scroll to its question so that both are visible.
      const items = [...list.children];
      const latest = items[count - 1]?.matches(".prompt + .response") ? count - 2 : count - 1;
      items.forEach((item, index) => {
        item.hidden = index >= count;
        item.classList.toggle("latest", index === latest);
      });
      list.nextElementSibling.hidden = count > 0;
      if (moved) scrollToLatest(list);
    });
  }
  follow(player, "moments", (list, count) => {
    list.querySelectorAll("a").forEach((link, index) => (link.ariaCurrent = index === count - 1 ? "step" : null));
    // The page opens at the end of the replay. Do not scroll then, so that the list is read from its start.
    const current = player.ms < player.duration && list.children[count - 1];
    const pane = list.parentElement;
    if (!current) return;
    const lowest = current.offsetTop + current.offsetHeight - pane.clientHeight;
    pane.scrollTop = Math.min(Math.max(pane.scrollTop, lowest), current.offsetTop);
  });
}

export function showScreenshots(player) {
  player.watch(() => {
    for (const figure of document.querySelectorAll("#screen figure")) {
      const frame = player.recording.frames.findLast(({ window, ms }) => window === figure.dataset.window && ms <= player.ms);
      const image = figure.querySelector("img");
      figure.hidden = !frame;
      if (!frame || image.getAttribute("src") === frame.url) continue;
      image.src = figure.querySelector("a").href = frame.url;
      figure.querySelector("span").textContent = clock(frame.ms);
    }
  });
}
