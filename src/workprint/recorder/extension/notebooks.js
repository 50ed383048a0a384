// A notebook's cell is recorded like an unsaved tab, so that code moved from it to a file keeps its origin.
const { UNTITLED } = require("./edit-log");

const CELL_SCHEME = "vscode-notebook-cell";
// A cell's fragment is its number, in letters and digits, then "s" and the notebook's own scheme in base 64.
const FRAGMENT = /^([A-Za-z]\d+)s(.+)$/;

/** Null for a cell of a notebook that is ignored or outside the workspace. */
function pathOfCell(uri, workspace) {
  const [, cell, scheme = ""] = FRAGMENT.exec(uri.fragment) ?? [];
  if (!cell) return null;
  const isUnsaved = Buffer.from(scheme, "base64").toString() === "untitled";
  const notebook = isUnsaved ? uri.path.split("/").at(-1) : workspace.relative(uri.fsPath);
  if (!notebook || workspace.areCellsIgnored(notebook)) return null;
  // The suffix tells scoring that this is scratch work, which counts neither way until it is moved to a source file.
  return `${UNTITLED}${notebook}.cell-${cell}.txt`;
}

module.exports = { CELL_SCHEME, pathOfCell };
