// The replay's file tree.
import { byId, element } from "../dom.js";

// Groups the files that are directly in the folder being drawn.
const NO_SUBFOLDER = Symbol("no subfolder");

/** Subscribes to the player, and keeps the tree showing the files that exist at its current time. */
export function showFiles(player) {
  let drawnPaths;
  let buttons = new Map();

  function branch(paths, depth) {
    const subfolderOf = (path) => path.split("/").slice(depth, -1)[0] ?? NO_SUBFOLDER;
    const folders = Map.groupBy(paths, subfolderOf);
    const list = element("ul", { className: "bare tree" });
    for (const [name, inside] of folders) {
      if (name === NO_SUBFOLDER) continue;
      const label = element("summary", {}, name);
      list.append(element("li", {}, element("details", { open: true }, label, branch(inside, depth + 1))));
    }
    for (const path of folders.get(NO_SUBFOLDER) ?? []) {
      buttons.set(path, element("button", { onclick: () => player.open(path) }, path.split("/").pop()));
      list.append(element("li", {}, buttons.get(path)));
    }
    return list;
  }

  player.watch(() => {
    const paths = [...player.replay.buffers.keys()].sort();
    const currentPaths = paths.join("\n");
    if (currentPaths !== drawnPaths) {
      drawnPaths = currentPaths;
      buttons = new Map();
      byId("files").replaceChildren(branch(paths, 0));
    }
    for (const [path, button] of buttons) button.ariaCurrent = path === player.path ? "true" : null;
  });
}
