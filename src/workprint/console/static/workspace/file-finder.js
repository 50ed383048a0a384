// The dialog that finds a file by part of its name.
import { $, element } from "./elements.js";
import { Unreachable } from "./server.js";

const MAX_SHOWN = 50;
const CANNOT_OPEN = { large: "too large to open here", binary: "not text", link: "a link" };
const OFFLINE = "This file is on the server, which cannot be reached just now. You can keep working in the files that you have opened.";

/** The paths that hold every word of the query. Those whose own name holds the last word come first, then the shortest. With no query, all in order. */
function matching(paths, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (!words.length) return paths.sort();
  const found = [];
  for (const path of paths) {
    const lower = path.toLowerCase();
    if (!words.every((word) => lower.includes(word))) continue;
    found.push({ path, isInName: lower.includes(words.at(-1), lower.lastIndexOf("/") + 1) });
  }
  found.sort((a, b) => b.isInName - a.isInName || a.path.length - b.path.length || (a.path < b.path ? -1 : 1));
  return found.map(({ path }) => path);
}

export function offerFileFinder(files) {
  const dialog = $("finding");
  const input = dialog.querySelector("input");
  const choices = () => [...$("found").querySelectorAll("button:enabled")];

  async function open(path) {
    $("finding-status").textContent = `Opening ${path}…`;
    try {
      await files.fetch(path);
    } catch (error) {
      $("finding-status").textContent = error instanceof Unreachable ? OFFLINE : error.message;
      return;
    }
    if (!dialog.open) return;
    dialog.close();
    files.edit(path);
  }

  function choice(path) {
    const reason = CANNOT_OPEN[files.unsent.get(path)];
    return element("button", { type: "button", textContent: reason ? `${path} (${reason})` : path, disabled: Boolean(reason), onclick: () => open(path) });
  }

  input.oninput = () => {
    const paths = matching(files.everyPath, input.value);
    $("found").replaceChildren(...paths.slice(0, MAX_SHOWN).map(choice));
    const count = paths.length === 1 ? "1 file." : `${paths.length.toLocaleString()} files.`;
    $("finding-status").textContent = paths.length > MAX_SHOWN ? `${count} Type more of the name to see the others.` : count;
  };
  dialog.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    choices()[0]?.click();
  };
  dialog.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const stops = [input, ...choices()];
    stops[stops.indexOf(document.activeElement) + step]?.focus();
  };
  $("find-file").onclick = () => {
    input.value = "";
    input.oninput();
    dialog.showModal();
  };
  files.addEventListener("shown", () => ($("find-file").hidden = !files.hasMany && !files.unsent.size));
  addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.key !== "p" || $("find-file").closest("[data-stage]").hidden || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    $("find-file").onclick();
  });
}
