// The edit log: a file, shared by all of a session's editor windows, with each file's text as it has been recorded. A
// window reads the others' entries before it appends its own, so no change is reported twice or against the wrong text.
// An entry's position in the log is its order in the replay. The controller creates the log with the starter files, and
// reads it at the end (editor/edit_log.py).
const crypto = require("node:crypto");
const fs = require("node:fs");
const { applySplices, spliceBetween } = require("./splices");
const { wellFormed } = require("./stream");

// A window holds the lock for one scan of the disk at most. If it holds it this long, it has died.
const LOCK_TIMEOUT_MS = 3000;

// A tab that is not a file yet is recorded under this folder, so that text typed there keeps its origin.
const UNTITLED = "(unsaved)/";

const sha256 = (text) => crypto.createHash("sha256").update(text).digest("hex");
const withOneLineEnding = (text) => text.replace(/\r\n?/g, "\n");

class EditLog {
  /**
   * By path. Each has its `text`; `by`, the stream that last reported it; `holder`, the process that has unsaved edits
   * to it; and its history: the `first` text, the `edits` since, `savedEdits` of which reached the disk, and `editedAt`.
   */
  files = new Map();
  /** Each rename so far as [from, to], oldest first. */
  renames = [];
  #begun = false;
  #read = 0;
  #unwritten = [];
  #handle;
  #lock;
  #locked = false;
  #stream;
  #clientNo;

  constructor(file, stream, clientNo) {
    this.#handle = fs.openSync(file, "a+");
    this.#lock = `${file}.lock`;
    this.#stream = stream;
    this.#clientNo = clientNo;
  }

  /** Reports the starter files, unless an earlier window has. */
  begin() {
    this.exclusively(() => {
      if (this.#begun) return;
      const files = Object.fromEntries([...this.files].map(([path, file]) => [path, sha256(file.text)]));
      this.#report("ide.workspace.opened", null, { files });
    });
  }

  catchUp() {
    const unread = fs.fstatSync(this.#handle).size - this.#read;
    if (unread <= 0) return;
    const bytes = Buffer.allocUnsafe(unread);
    const length = bytes.subarray(0, fs.readSync(this.#handle, bytes, 0, unread, this.#read)).lastIndexOf("\n") + 1;
    this.#read += length;
    for (const line of bytes.toString("utf8", 0, length).split("\n")) {
      const entry = line && parse(line);
      if (entry && entry.by !== this.#stream.id) this.#apply(entry);
    }
  }

  /** Runs `action` on an up-to-date log that no other window writes to meanwhile. */
  exclusively(action) {
    if (this.#locked) return action();
    const since = performance.now();
    while (!this.#takeLock() && performance.now() - since < LOCK_TIMEOUT_MS) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
    try {
      this.#locked = true;
      this.catchUp();
      return action();
    } finally {
      this.#locked = false;
      fs.rmSync(this.#lock, { force: true });
    }
  }

  /** Whether the file has this text, or had it earlier: at any time, or only since it was last saved. */
  hasHadText(path, wanted, { sinceSaved = false } = {}) {
    const { first, edits, savedEdits } = this.files.get(path);
    let text = first;
    for (const [count, changes] of edits.entries()) {
      if (text === wanted && (!sinceSaved || count >= savedEdits)) return true;
      text = applySplices(text, changes);
    }
    return text === wanted;
  }

  open(path, languageId) {
    this.#report("ide.document.opened", path, { text: this.files.get(path).text, language_id: languageId });
  }

  create(path, text, holder = null) {
    this.#report("ide.file.created", path, { text }, holder);
  }

  /** Gives the file's text afterwards. */
  change(path, payload, holder = null) {
    this.#introduce(path);
    this.#report("ide.document.changed", path, payload, holder);
    return this.files.get(path).text;
  }

  /** Reports whatever differs between the record and `text`. */
  replace(path, text, source, holder = null) {
    const before = this.files.get(path)?.text;
    if (before === undefined) return this.create(path, text, holder);
    if (before === text) return;
    const change_source = withOneLineEnding(before) === withOneLineEnding(text) ? "format" : source;
    this.change(path, { changes: [spliceBetween(before, text)], change_source }, holder);
  }

  saved(path, automatic = false) {
    this.#report("ide.document.saved", path, { sha256: sha256(this.files.get(path).text), ...(automatic && { automatic }) });
  }

  rename(path, to) {
    this.#introduce(path);
    this.#report("ide.file.renamed", path, { to });
  }

  remove(path) {
    this.#introduce(path);
    this.#report("ide.file.deleted", path, {});
  }

  /** Records that no window has unsaved edits to this file any more, so that the text on disk counts again. */
  release(path) {
    if (this.files.get(path)?.holder) this.#append({ by: this.#stream.id, type: "released", path });
  }

  /** Makes this window responsible for saving the edits that another window left unsaved. */
  hold(path) {
    this.#append({ by: this.#stream.id, type: "held", path, holder: process.pid });
  }

  // Sends a file's full text before this window's first change to it. The record has only a starter file's hash.
  #introduce(path) {
    if (this.files.get(path).by !== this.#stream.id) this.open(path);
  }

  #report(type, path, payload, holder) {
    this.#stream.emit(type, payload, path, [this.#clientNo, fs.fstatSync(this.#handle).size]);
    const at = Date.now();
    this.#append({ by: this.#stream.id, type, path, payload: type.endsWith(".opened") ? {} : payload, holder, at });
  }

  #append(entry) {
    this.#apply(entry);
    if (this.#stream.closed) return;
    // The first line break ends any half line that a full disk left.
    this.#unwritten.push(Buffer.from(`\n${JSON.stringify(entry, wellFormed)}\n`));
    this.flush();
  }

  /** Writes waiting entries in order, stopping at a failure: an edit after a missing one would be misplaced. */
  flush() {
    try {
      // A line that lacks only its last break is whole, and must not be written twice.
      while (this.#unwritten.length && fs.writeSync(this.#handle, this.#unwritten[0]) >= this.#unwritten[0].length - 1) {
        this.#unwritten.shift();
      }
    } catch {
      // The disk is full. This window's copy is still right, and another window resends the full text before editing.
    }
  }

  #apply({ by, type, path, payload, holder, at }) {
    const file = this.files.get(path);
    if (type === "ide.workspace.opened") this.#begun = true;
    if (type === "starter" || type === "ide.file.created") {
      this.files.set(path, { text: payload.text, by, holder, first: payload.text, edits: [], savedEdits: 0, editedAt: at });
    }
    if (!file) return;
    if (type === "ide.document.opened") file.by = by;
    if (type === "ide.document.changed") {
      Object.assign(file, { text: applySplices(file.text, payload.changes), holder, editedAt: at });
      file.edits.push(payload.changes);
    }
    if (type === "held") file.holder = holder;
    if (type === "released" || type === "ide.document.saved") file.holder = null;
    if (!file.holder) file.savedEdits = file.edits.length;
    if (type === "ide.file.renamed" || type === "ide.file.deleted") this.files.delete(path);
    if (type === "ide.file.renamed") {
      this.files.set(payload.to, file);
      this.renames.push([path, payload.to]);
    }
  }

  #takeLock() {
    try {
      fs.writeFileSync(this.#lock, "", { flag: "wx" });
      return true;
    } catch (error) {
      // Windows says EPERM of a file that is being deleted. On a full disk there is no lock to wait for.
      return !["EEXIST", "EPERM"].includes(error.code);
    }
  }
}

function parse(line) {
  try {
    return JSON.parse(line);
  } catch {
    return null;
  }
}

module.exports = { EditLog, UNTITLED };
