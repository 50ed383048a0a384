// Reports changes that other programs make to the workspace, such as git, a formatter or an agent. File watchers drop
// events, so they only trigger a scan. What changed is found by comparing the disk with the edit log.
const fs = require("node:fs");
const { UNTITLED } = require("./edit-log");

// Programs empty a file and then fill it, so one written this recently may be incomplete.
const SETTLE_MS = 150;
// A scan waits this long after the first change, so that all of one command's writes are seen together.
const GATHER_MS = 250;
// Scans are spaced so that they take at most about this share of the editor's time, however large the workspace.
const BUSY_SHARE = 0.1;

// While new files keep arriving, a scan waits up to this long, so that an install is seen whole and left out.
const ARRIVALS_MS = 10000;

const UNSURE = Symbol("being written, or locked");

class Disk {
  /** Maps each path to {stamp, text}, as of the last scan. */
  #seen = null;
  #timer = null;
  #cost = 0;
  #arrivingSince = null;

  constructor(workspace, editLog) {
    Object.assign(this, { workspace, editLog });
  }

  scanSoon() {
    this.#timer ??= setTimeout(() => this.scan({ waitForWrites: true }), Math.max(GATHER_MS, this.#cost / BUSY_SHARE));
  }

  scan({ waitForWrites = false } = {}) {
    this.dispose();
    // A drive that is unplugged for a moment has not deleted the work.
    if (!fs.existsSync(this.workspace.root)) return;
    const began = performance.now();
    this.editLog.exclusively(() => this.#compare(waitForWrites));
    this.#cost = performance.now() - began;
  }

  /** The file's text on disk now, or null if it has none that can be read. */
  textOf(path) {
    const { text } = this.#read(path, false);
    return text === UNSURE ? null : text;
  }

  /** Whether another program has written or deleted the file since its last unsaved edit. The later of the two wins. */
  isOverwritten(path) {
    if (path.startsWith(UNTITLED)) return false;
    const { text, writtenAt } = this.#read(path, false);
    if (typeof text !== "string") return text === null;
    // Saving takes a moment, so an earlier version of our own text on disk is not another program's write.
    return writtenAt >= this.editLog.files.get(path).editedAt && !this.editLog.hasHadText(path, text, { sinceSaved: true });
  }

  dispose() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  #compare(waitForWrites) {
    const { files } = this.editLog;
    const listed = new Set(this.workspace.list(files));
    const now = new Map();
    for (const path of new Set([...files.keys(), ...listed])) {
      if (!files.has(path) && now.size >= this.workspace.limits.files) break;
      // A file on record stays there if it is ignored later, but not if it became a link or changed its case.
      const there = listed.has(path) || this.workspace.relative(this.workspace.absolute(path)) === path;
      now.set(path, there ? this.#read(path, waitForWrites) : { text: null });
    }
    const arriving = waitForWrites && [...now].some(([path, { text }]) => text === UNSURE && !files.has(path));
    this.#arrivingSince = arriving ? (this.#arrivingSince ?? performance.now()) : null;
    if (arriving && performance.now() - this.#arrivingSince < ARRIVALS_MS) return;
    const before = this.#seen ?? now;
    this.#seen = now;

    this.#reportRenames(before, now);
    for (const [path, { text }] of now) {
      const file = files.get(path);
      if (text === UNSURE) continue;
      if (file?.text === text && file.holder) this.editLog.saved(path);
      else if (file?.holder && (isRunning(file.holder) || !this.isOverwritten(path))) continue;
      else if (text !== null) this.editLog.replace(path, text, "disk");
      else if (file) this.editLog.remove(path);
    }
  }

  #reportRenames(before, now) {
    const { files } = this.editLog;
    const arrived = [...now].filter(([path, { text }]) => !files.has(path) && typeof text === "string");
    for (const [path, file] of arrived.length ? [...files] : []) {
      if (now.get(path).text !== null) continue;
      const last = before.get(path)?.text ?? file.text;
      const match = arrived.findIndex(([, { text }]) => text === last || text === file.text);
      if (match >= 0) this.editLog.rename(path, arrived.splice(match, 1)[0][0]);
    }
  }

  #read(path, waitForWrites) {
    try {
      const stats = fs.lstatSync(this.workspace.absolute(path));
      if (!stats.isFile()) return { text: null };
      const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
      if (this.#seen?.get(path)?.stamp === stamp) return this.#seen.get(path);
      const fresh = Math.abs(Date.now() - stats.mtimeMs) < SETTLE_MS;
      if (fresh) this.scanSoon();
      if (fresh && waitForWrites) return { text: UNSURE };
      // A second write within the file clock's resolution would have the same stamp, so do not cache a recent one.
      return { stamp: fresh ? null : stamp, text: this.workspace.read(path, stats.size), writtenAt: stats.mtimeMs };
    } catch (error) {
      return { text: ["ENOENT", "ENOTDIR"].includes(error.code) ? null : UNSURE };
    }
  }
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

module.exports = { Disk, isRunning };
