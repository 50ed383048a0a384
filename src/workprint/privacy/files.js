// Which files are left out of the record, for the VS Code extension and the browser workspace. files.py is its twin.
// `npm run bundle` builds it into both, with the two lists.
import ignore from "ignore";
import secrets from "./secrets.gitignore";
import unrecorded from "./unrecorded.gitignore";

// Without allowRelativePaths, a file named "..." is an error. To git a lone "!" matches nothing, and to this library everything.
const parse = (text) => ignore({ ignorecase: false, allowRelativePaths: true }).add(text.replace(/^! *$/gm, ""));

const SECRETS = parse(secrets);
const NOT_WORK = parse(unrecorded);

/** "a/b/c" gives "a" and "a/b". */
export const foldersOf = (path) => [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));

/** The rules in force in a folder: those of its own .gitignore, if it has one, and then those of the folders above. */
export const withGitignore = (inherited, prefix, text) => (text ? [{ prefix, patterns: parse(text) }, ...inherited] : inherited);

/** Why one entry of a folder is left out: "secret", "generated" or "gitignore". Else null. A folder's path ends with a slash. */
export function entryExclusion(rules, path) {
  if (SECRETS.ignores(path.toLowerCase())) return "secret";
  if (NOT_WORK.ignores(path.toLowerCase())) return "generated";
  return gitignoreExclusion(rules, path);
}

/** The same, by the workspace's own .gitignore files alone. */
export function gitignoreExclusion(rules, path) {
  // The nearest .gitignore that mentions the entry decides.
  const verdicts = rules.map(({ prefix, patterns }) => patterns.test(path.slice(prefix.length)));
  return verdicts.find(({ ignored, unignored }) => ignored || unignored)?.ignored ? "gitignore" : null;
}

/** Why a file is left out, for its own name or a folder's, or null. `read(path)` gives a .gitignore's text, if there is one. */
export function fileExclusion(path, read, nameExclusion = entryExclusion) {
  let rules = withGitignore([], "", read(".gitignore"));
  for (const folder of foldersOf(path)) {
    const reason = entryExclusion(rules, `${folder}/`);
    if (reason) return reason;
    rules = withGitignore(rules, `${folder}/`, read(`${folder}/.gitignore`));
  }
  return nameExclusion(rules, path);
}
