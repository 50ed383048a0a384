// Reports what happens in this window's open files.
const { commandOf, sourceOf } = require("./change-source");
const { UNTITLED } = require("./edit-log");
const { CELL_SCHEME, pathOfCell } = require("./notebooks");
const { applySplices, spliceBetween } = require("./splices");

class Documents {
  /** document → {path, text, pastedAt, responseId}, for those in the workspace */
  #buffers = new Map();
  #announced = new Set();

  constructor({ workspace, editLog, disk, stream, isAssistant }) {
    Object.assign(this, { workspace, editLog, disk, stream, isAssistant });
  }

  /** The path that a document is recorded under. Null for output panes, diffs, settings, commit boxes and secrets. */
  pathOf(uri) {
    const path = this.#place(uri);
    return path && this.#isRecorded(path) ? path : null;
  }

  opened(document) {
    const path = this.#place(document.uri);
    if (!path || this.#buffers.has(document)) return;
    const text = document.getText();
    this.#buffers.set(document, { path, text });
    this.editLog.exclusively(() => {
      if (!this.#isRecorded(path)) return;
      if (this.editLog.files.get(path)?.text !== text) this.disk.scan();
      if (this.editLog.files.has(path) && !this.#announced.has(path)) {
        this.#announced.add(path);
        this.editLog.open(path, document.languageId);
      }
    });
  }

  changed(event) {
    const buffer = this.#buffers.get(event.document);
    if (buffer && event.contentChanges.length) this.editLog.exclusively(() => this.#reportChange(event, buffer));
  }

  #reportChange(event, buffer) {
    const { path, text: before } = buffer;
    let changes = event.contentChanges.map(({ rangeOffset, rangeLength, text }) => ({
      offset: rangeOffset,
      deleted: rangeLength,
      text,
    }));
    const after = (buffer.text = applySplices(before, changes));
    // The halves of one character must not be sent apart.
    if (!changes.every(({ text }) => text.isWellFormed())) changes = [spliceBetween(before, after)];

    if (!this.#isRecorded(path)) return;
    const source = this.#sourceOf(event, buffer);
    if (source.change_source === "disk") return this.#release(path);
    if (!this.#fits(after)) return;
    // The document has only caught up with the record: it was reloaded, or given another window's edits.
    if (before !== after && this.editLog.files.get(path)?.text === after) return;
    if (before === "" && source.change_source === "command" && this.#savedAs(path, after)) return;

    if (this.editLog.files.get(path)?.text !== before) {
      // An editor that does not name its reasons may have reloaded a write that is not on record yet.
      this.disk.scan();
      if (this.editLog.files.get(path)?.text === after) return;
      if (!this.#fits(before)) return this.#adopt(path, after);
      this.#adopt(path, before);
    }
    this.#reportCause(event, source, path, changes);
    // Share the edit log's string object, so that the next comparison of the two is instant.
    buffer.text = this.editLog.change(path, { changes, ...source }, process.pid);
  }

  saved(document, automatic = false) {
    const buffer = this.#buffers.get(document);
    if (!buffer) return;
    const { path } = buffer;
    buffer.text = document.getText();
    this.editLog.exclusively(() => {
      if (!this.#isRecorded(path)) return;
      if (!this.#fits(buffer.text)) return this.#release(path);
      // This window has saved a text that another window has edited since.
      if (this.hasNewerEditsElsewhere(document) && this.editLog.hasHadText(path, buffer.text, { sinceSaved: true })) return;
      this.#adopt(path, buffer.text);
      // If keys were pressed during the save, the disk lacks them and another save follows.
      if (this.disk.textOf(path) === buffer.text) this.editLog.saved(path, automatic);
    });
  }

  closed(document) {
    const buffer = this.#buffers.get(document);
    // A change of language is announced as a close and an open.
    if (!buffer || !document.isClosed) return;
    this.#buffers.delete(document);
    // If the file was renamed, its unsaved edits must move with it first.
    this.editLog.exclusively(() => {
      if (this.editLog.files.get(buffer.path)?.holder) this.disk.scan();
      this.#release(buffer.path);
    });
  }

  /** Records text that a document got while no extension was listening, as when the window was still starting. */
  reportUnseenEdits(document) {
    const [path, text] = [this.#buffers.get(document)?.path, document.getText()];
    if (!path || !document.isDirty || !this.#fits(text)) return;
    this.editLog.exclusively(() => {
      const isNew = !this.editLog.files.has(path) || !this.editLog.hasHadText(path, text);
      if (isNew && this.#isRecorded(path)) this.#adopt(path, text);
    });
  }

  /** True if another window has made later unsaved edits to this document's file. */
  hasNewerEditsElsewhere(document) {
    this.editLog.catchUp();
    const file = this.editLog.files.get(this.#buffers.get(document)?.path);
    return Boolean(file?.holder) && file.holder !== process.pid && file.text !== document.getText();
  }

  copied(document, selected_text) {
    const path = this.pathOf(document.uri);
    if (path && this.#fits(selected_text)) this.stream.emit("ide.clipboard.copy", { selected_text }, path);
  }

  willPaste(document) {
    const buffer = this.#buffers.get(document);
    if (buffer) buffer.pastedAt = document.version;
  }

  /** Labels the edit that `apply` makes as taken from an AI response. */
  async fromResponse(document, responseId, apply) {
    const buffer = this.#buffers.get(document) ?? {};
    buffer.responseId = responseId;
    try {
      return await apply();
    } finally {
      buffer.responseId = null;
    }
  }

  #sourceOf(event, buffer) {
    const source = sourceOf(event, this.isAssistant);
    const byKey = event.detailedReason?.source === "cursor";
    if (event.reason || byKey || source.change_source === "disk") return source;
    if (buffer.responseId) return { change_source: "ai_accept", response_id: buffer.responseId };
    // A paste that a language extension rewrites, for example to add imports, is reported as a snippet.
    return buffer.pastedAt === event.document.version - 1 ? { change_source: "paste" } : source;
  }

  #reportCause(event, source, path, changes) {
    const command_id = commandOf(event);
    if (command_id) this.stream.emit("ide.command.executed", { command_id }, path);
    if (source.change_source === "paste") {
      const pasted_text = changes.map(({ text }) => text).reverse().join("");
      this.stream.emit("ide.clipboard.paste", { pasted_text, pasted_chars: pasted_text.length }, path);
    }
  }

  // Detects Save As, which creates an empty file and fills it in one edit, and records it as a rename.
  #savedAs(path, text) {
    const [tab] = [...this.editLog.files].find(([name, file]) => name.startsWith(UNTITLED) && file.text === text) ?? [];
    if (!tab || tab === path) return false;
    if (this.editLog.files.has(path)) this.editLog.remove(path);
    this.editLog.rename(tab, path);
    // VS Code empties the old tab next. Stop following it, so that this is not recorded as a deletion.
    for (const [document, buffer] of this.#buffers) if (buffer.path === tab) this.#buffers.delete(document);
    return true;
  }

  // The record follows the window that was edited last, even if another has different text.
  #adopt(path, text) {
    this.editLog.replace(path, text, "command", process.pid);
  }

  #release(path) {
    if (this.editLog.files.get(path)?.holder === process.pid) this.editLog.release(path);
    this.disk.scanSoon();
  }

  #place(uri) {
    if (uri.scheme === "untitled") return UNTITLED + uri.path.split("/").at(-1);
    if (uri.scheme === CELL_SCHEME) return pathOfCell(uri, this.workspace);
    return uri.scheme === "file" ? this.workspace.relative(uri.fsPath) : null;
  }

  #isRecorded(path) {
    return this.editLog.files.has(path) || !this.workspace.isIgnored(path);
  }

  #fits(text) {
    return text.length <= this.workspace.limits.file_bytes;
  }
}

module.exports = { Documents };
