// Which files are part of the work, and their text. The controller applies the same rules (workspace.py).
const fs = require("node:fs");
const nodePath = require("node:path");
const { entryExclusion, fileExclusion, gitignoreExclusion, foldersOf, withGitignore } = require("./vendor/privacy");

class Workspace {
  constructor(root, limits) {
    this.root = fs.realpathSync.native(root);
    this.limits = limits;
  }

  absolute(path) {
    return nodePath.join(this.root, path);
  }

  /** A file's path within the workspace, links followed, or null if it lies outside. */
  relative(file) {
    const path = nodePath.relative(this.root, realPath(file)).replaceAll(nodePath.sep, "/");
    return path === "" || path === ".." || path.startsWith("../") || nodePath.isAbsolute(path) ? null : path;
  }

  isIgnored(path) {
    return fileExclusion(path, (gitignore) => this.#readIfThere(gitignore)) !== null;
  }

  /** A notebook's file is never recorded. Its cells are, unless its folder is left out or a .gitignore lists it. */
  areCellsIgnored(notebook) {
    return fileExclusion(notebook, (gitignore) => this.#readIfThere(gitignore), gitignoreExclusion) !== null;
  }

  /** The paths on disk that belong in a record that already holds the `known` ones. */
  list(known) {
    const knownFolders = new Set([...known.keys()].flatMap(foldersOf));
    const found = [];
    const visit = (prefix, inherited) => {
      const { files, folders, rules } = this.#entries(prefix, inherited);
      const flooded = files.filter((path) => !known.has(path)).length > this.limits.flood;
      for (const path of files) if (!flooded || known.has(path)) found.push(path);
      for (const folder of folders) {
        if (knownFolders.has(folder)) visit(`${folder}/`, rules);
        else found.push(...this.#unlessFlooded(folder, rules));
      }
    };
    visit("", []);
    return found;
  }

  /** A file's text, or null if it is large or binary. */
  read(path, size) {
    if (size > this.limits.file_bytes) return null;
    const bytes = fs.readFileSync(this.absolute(path));
    const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
    const text = new TextDecoder(encoding).decode(bytes);
    return text.includes("\0") ? null : text;
  }

  #unlessFlooded(folder, inherited) {
    const found = [];
    const waiting = [[folder, inherited]];
    for (const [next, outer] of waiting) {
      const { files, folders, rules } = this.#entries(`${next}/`, outer);
      if (found.length + files.length > this.limits.flood) return [];
      found.push(...files);
      for (const inner of folders) waiting.push([inner, rules]);
    }
    return found;
  }

  #entries(prefix, inherited) {
    const entries = orElse([], () => fs.readdirSync(this.absolute(prefix), { withFileTypes: true }));
    const has = (name) => entries.some((entry) => entry.name === name);
    if (prefix && this.limits.environment_marks.some(has)) return { files: [], folders: [] };
    const rules = has(".gitignore") ? withGitignore(inherited, prefix, this.#readIfThere(`${prefix}.gitignore`)) : inherited;
    const kept = (isFolder) =>
      entries
        .filter((entry) => (isFolder ? entry.isDirectory() : entry.isFile()))
        .map((entry) => prefix + entry.name)
        .filter((path) => !entryExclusion(rules, isFolder ? `${path}/` : path));
    return { files: kept(false), folders: kept(true), rules };
  }

  #readIfThere(path) {
    return orElse(null, () => this.read(path, 0));
  }
}

function realPath(file) {
  const { dir, base } = nodePath.parse(file);
  return orElse(null, () => fs.realpathSync.native(file)) ?? (base ? nodePath.join(realPath(dir), base) : file);
}

// Returns `fallback` if reading fails, since other programs may lock or delete a file at any moment.
function orElse(fallback, read) {
  try {
    return read();
  } catch {
    return fallback;
  }
}

module.exports = { Workspace, orElse };
