// Which paths a file may be given. A file that would be left out of the record or the tests is refused at the start.
import { fileExclusion } from "/static/vendor/workspace.js";

// As in tasks/files.py.
const MAX_PATH_BYTES = 240;

/** By the reason that fileExclusion gives. */
export const EXCLUSIONS = {
  secret: "Files with this name usually hold keys or passwords, so they are not recorded or sent to the AI.",
  generated: "This name is for dependencies and files that tools write, which are not recorded.",
  gitignore: "A .gitignore lists this file, so it is not recorded.",
};

/** A sentence if `files`, a map of path to text, has this path, or a file or folder that is in its way. Else "". */
export function clashProblem(path, files) {
  const clashes = (other) => `${other}/`.startsWith(`${path}/`) || path.startsWith(`${other}/`);
  return [...files.keys()].some(clashes) ? "A file or folder already has that name." : "";
}

/** A sentence if a new or renamed file cannot have this path. Else "". */
export function pathProblem(path, files) {
  const isPlain = path.split("/").every((part) => !["", ".", ".."].includes(part)) && !/[\p{C}\\]|[^\S ]/u.test(path);
  if (!isPlain || new TextEncoder().encode(path).length > MAX_PATH_BYTES) return "Use a plain name, such as notes.md or src/parse.py.";
  const exclusion = fileExclusion(path, (gitignore) => files.get(gitignore));
  return exclusion ? `${EXCLUSIONS[exclusion]} It would not be submitted or tested, so choose another name.` : clashProblem(path, files);
}
