// The replay's file tree.
import { byId, element } from "../dom.js";

/** Draws the tree of the files that exist at the player's current time. */
export function showFiles(player) {
  let listed;
  let buttons = new Map();

  function branch(paths, depth) {
    const folders = Map.groupBy(paths, (path) => path.split("/").slice(depth, -1)[0] ?? null);
    const list = element("ul", { className: "bare tree" });
    for (const [name, inside] of folders) {
      if (name === null) continue;
      const label = element("summary", {}, name);
      list.append(element("li", {}, element("details", { open: true }, label, branch(inside, depth + 1))));
    }
    for (const path of folders.get(null) ?? []) {
      buttons.set(path, element("button", { onclick: () => player.open(path) }, path.split("/").pop()));
      list.append(element("li", {}, buttons.get(path)));
    }
    return list;
  }

  player.watch(() => {
    const paths = [...player.replay.buffers.keys()].sort();
    if (listed !== (listed = paths.join("\n"))) {
      buttons = new Map();
      byId("files").replaceChildren(branch(paths, 0));
    }
    for (const [path, button] of buttons) button.ariaCurrent = path === player.path ? "true" : null;
  });
}
