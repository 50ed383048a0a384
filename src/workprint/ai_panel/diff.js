// Shows how a file's text would change.
import { element } from "./answer.js";

const CONTEXT_LINES = 2;
// Comparing takes time in proportion to the square of this. Past it, the whole file is shown as replaced.
const MAX_CHANGED_LINES = 2000;
const TAGS = { "+": "ins", "-": "del", " ": "div" };

const linesOf = (text) => (text ? text.replace(/\r?\n$/, "").split(/\r?\n/) : []);
const withPlainEndings = (lines) => lines.map((line) => `${line}\n`).join("");
const countLines = (count) => `${count.toLocaleString()} ${count === 1 ? "line" : "lines"}`;

/** Gives a sentence that sums up the change, and the changed lines. `structuredPatch` is the function of npm's `diff`. */
export function diffView(structuredPatch, before, after) {
  const [oldLines, newLines] = [before, after].map(linesOf);
  const options = { context: CONTEXT_LINES, maxEditLength: MAX_CHANGED_LINES };
  const { hunks } = structuredPatch("", "", withPlainEndings(oldLines), withPlainEndings(newLines), "", "", options) ?? {
    hunks: [{ oldStart: 1, lines: [...oldLines.map((line) => `-${line}`), ...newLines.map((line) => `+${line}`)] }],
  };
  if (!hunks.length) return [element("p", { textContent: "No line changes." })];

  const view = element("div", { className: "diff", role: "group", ariaLabel: "Changes", tabIndex: 0 });
  for (const { oldStart, lines } of hunks) {
    view.append(element("div", { className: "place", textContent: `Line ${oldStart}` }));
    for (const line of lines) view.append(element(TAGS[line[0]], { textContent: `${line[0]} ${line.slice(1)}` }));
  }
  const [removed, added] = ["del", "ins"].map((tag) => countLines(view.querySelectorAll(tag).length));
  return [element("p", { textContent: `${removed} removed, ${added} added.` }), view];
}
