// The candidate's files: which is shown, and each way that they change.
import { envFileValues, fileExclusion, isolateHistory, redact } from "/static/vendor/workspace.js";
import { fromResponse, fromStarter, languageId, mountEditor, newState, TOO_LONG } from "./editor.js";
import { $, element } from "./elements.js";
import { offerFileMenu } from "./file-menu.js";
import { offerFileFinder } from "./file-finder.js";
import { clashProblem, pathProblem } from "./paths.js";
import { hash } from "./recording.js";
import { sessionApi } from "./server.js";
import { changesToStarter, keepFetched, starterTexts, unsentFiles } from "./starter.js";

// With more files than this, only the most recently opened have a tab.
const MAX_TABS = 16;

/** Fires "shown" when a file is shown, and "selection" then and whenever other text is selected. */
export class Files extends EventTarget {
  /** The path of the file in the editor. */
  shown = null;
  /** By path, the text that the task began with. Empty in a session that an earlier release of the server began. */
  starter;
  /** By path, the kind of each starter file that only the server has. */
  unsent;
  #spool;
  #recording;
  #view = mountEditor($("editor"));
  // Each file keeps its own selection and undo history.
  #states = new Map();
  #changedSinceSave = new Set();

  constructor(spool, recording) {
    super();
    this.#spool = spool;
    this.#recording = recording;
    this.starter = starterTexts(spool);
    this.unsent = unsentFiles(spool);
    const hashes = Object.fromEntries(this.recordedPaths.map((path) => [path, hash(spool.files.get(path))]));
    recording.emit("ide.workspace.opened", { files: hashes });
    offerFileMenu(this);
    offerFileFinder(this);
    // The editor always shows a file, and a task may have none that is text.
    if (!spool.files.size) this.#add("notes.md", "");
    this.show([spool.notes.get("shown"), this.#defaultPath()].find((path) => spool.files.has(path)));
  }

  get all() {
    return Object.fromEntries(this.#spool.files);
  }

  get everyPath() {
    return [...this.#spool.files.keys(), ...this.unsent.keys()];
  }

  get hasMany() {
    return this.#spool.files.size + this.unsent.size > MAX_TABS;
  }

  get changes() {
    return changesToStarter(this.#spool);
  }

  get recordedPaths() {
    return this.#paths().filter((path) => !this.exclusionOf(path));
  }

  /** Each rename so far as [from, to], oldest first. */
  get renames() {
    return this.#spool.notes.get("renames") ?? [];
  }

  /** What the AI may be sent of the file in the editor. */
  get context() {
    if (this.exclusionOf(this.shown)) return null;
    const { state } = this.#view;
    const { from, to } = state.selection.main;
    return { path: this.shown, text: this.#spool.files.get(this.shown), selection: state.sliceDoc(from, to) };
  }

  /** Why a file that is here is left out of the record, or null. One that is on record stays there if it is ignored later. */
  exclusionOf(path) {
    return fileExclusion(path, (gitignore) => this.starter.has(path) && this.starter.get(gitignore));
  }

  /** A program's output as it may be recorded: without the values in .env files, or anything shaped like a secret. */
  withoutSecrets(output) {
    return redact(output, envFileValues(this.#paths(), (path) => this.#spool.files.get(path)));
  }

  /** Why no file can be given this path, or "". */
  problemWith(path) {
    return pathProblem(path, this.#spool.files) || clashProblem(path, this.unsent);
  }

  /** Gets a starter file from the server, unless this browser has it. */
  async fetch(path) {
    if (!this.unsent.has(path)) return;
    const text = await sessionApi(this.#spool.notes.get("admission"))(`starter?${new URLSearchParams({ path })}`);
    if (this.#recording.closed || !this.unsent.delete(path)) return;
    this.starter.set(path, text);
    keepFetched(this.#spool, path, text);
    if (!this.exclusionOf(path)) this.#recording.emit("ide.workspace.fetched", { files: { [path]: hash(text) } });
  }

  show(path) {
    if (this.#states.has(this.shown)) this.#states.set(this.shown, this.#view.state);
    this.save();
    if (!this.#states.has(path)) {
      const text = this.#spool.files.get(path);
      const isRecorded = !this.exclusionOf(path);
      if (isRecorded) this.#recording.emit("ide.document.opened", { text, language_id: languageId(path) }, path);
      this.#states.set(path, newState(path, text, isRecorded ? this.#listeners(path) : { readOnly: true, selected() {}, copied() {} }));
    }
    this.shown = path;
    this.#spool.put("notes", "shown", path);
    const opened = (this.#spool.notes.get("opened") ?? []).filter((each) => each !== path && this.#spool.files.has(each));
    this.#spool.put("notes", "opened", [path, ...opened].slice(0, MAX_TABS));
    this.#view.setState(this.#states.get(path));
    this.#drawTabs();
    this.dispatchEvent(new Event("shown"));
    this.dispatchEvent(new Event("selection"));
  }

  /** Shows a file, with the focus in it. */
  edit(path) {
    this.show(path);
    this.#view.focus();
  }

  /** Every edit is kept as it is made. A save only records a hash, by which the server checks its replay. */
  save() {
    for (const path of this.#changedSinceSave) {
      this.#recording.emit("ide.document.saved", { sha256: hash(this.#spool.files.get(path)) }, path);
    }
    this.#changedSinceSave.clear();
  }

  /** Puts code from the AI in place of the selection. Gives a sentence if it could not. */
  insertResponse(code, responseId) {
    if (this.exclusionOf(this.shown)) return `${this.shown} cannot be changed. Open one of the other files first.`;
    this.#view.focus();
    return this.#acceptResponse(code, responseId, this.#view.state.selection.main);
  }

  /** Makes code from the AI the whole of a file, which may be new. Gives a sentence if it could not. */
  replaceWithResponse(path, code, responseId) {
    if (this.unsent.has(path)) return `Open ${path} first, with Find a file.`;
    if (!this.recordedPaths.includes(path)) {
      const problem = this.starter.has(path) && !this.exclusionOf(path) ? this.restoreProblem(path) : this.problemWith(path);
      if (problem) return problem;
      this.#add(path, "");
    }
    this.show(path);
    return this.#acceptResponse(code, responseId, { from: 0, to: this.#view.state.doc.length });
  }

  create(path) {
    this.#add(path, "");
    this.show(path);
  }

  renameShown(to) {
    this.save();
    this.#recording.emit("ide.file.renamed", { to }, this.shown);
    this.#spool.put("files", to, this.#spool.files.get(this.shown));
    this.#spool.put("notes", "renames", [...this.renames, [this.shown, to]]);
    this.#forgetShown();
    this.show(to);
  }

  deleteShown() {
    this.save();
    this.#recording.emit("ide.file.deleted", {}, this.shown);
    this.#forgetShown();
    this.show(this.#defaultPath());
  }

  /** Why a starter file cannot be put back, or "". */
  restoreProblem(path) {
    return this.#spool.files.has(path) ? "" : clashProblem(path, this.#spool.files);
  }

  /** Puts a starter file back as it was given. Undo brings back the text that this replaces. */
  restore(path) {
    const text = this.starter.get(path);
    if (!this.#spool.files.has(path)) this.#add(path, text);
    this.show(path);
    if (this.#spool.files.get(path) === text) return;
    const changes = { from: 0, to: this.#view.state.doc.length, insert: text };
    this.#view.dispatch({ changes, annotations: [fromStarter.of(true), isolateHistory.of("full")] });
  }

  #add(path, text) {
    if (this.#recording.closed) return;
    this.#recording.emit("ide.file.created", { text }, path);
    this.#spool.put("files", path, text);
  }

  #acceptResponse(code, responseId, { from, to }) {
    const { state } = this.#view;
    const insert = state.toText(code);
    const transaction = state.update({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      annotations: [fromResponse.of(responseId ?? null), isolateHistory.of("full")],
      scrollIntoView: true,
    });
    if (insert.length && !transaction.docChanged) return TOO_LONG;
    this.#view.dispatch(transaction);
    this.#recording.emit("ide.ai.accepted", { response_id: responseId, accepted_text: `${insert}` }, this.shown);
  }

  #listeners(path) {
    return {
      changed: (payload, text) => {
        if (this.#recording.closed) return;
        this.#recording.emit("ide.document.changed", payload, path);
        this.#spool.put("files", path, text);
        this.#changedSinceSave.add(path);
      },
      restored: (text) => {
        // Record a deletion and a creation: analysis counts a new file with a starter's exact text as starter code.
        this.#recording.emit("ide.file.deleted", {}, path);
        this.#add(path, text);
      },
      selected: () => this.dispatchEvent(new Event("selection")),
      copied: (text) => this.#recording.emit("ide.clipboard.copy", { selected_text: text }, path),
    };
  }

  #paths() {
    return [...this.#spool.files.keys()].sort((a, b) => a.localeCompare(b));
  }

  /** The source file that the statement names first. */
  #defaultPath() {
    const { task_prompt, language } = this.#spool.notes.get("admission").manifest;
    const rank = (path) => (task_prompt + " ".repeat(2) + path).indexOf(path);
    const sources = this.#paths().filter((path) => languageId(path) === language);
    return sources.sort((a, b) => rank(a) - rank(b))[0] ?? this.#paths()[0];
  }

  #drawTabs() {
    const tab = (path) =>
      element("button", { type: "button", textContent: path, ariaCurrent: path === this.shown || null, onclick: () => this.edit(path) });
    const opened = this.#spool.notes.get("opened");
    $("files").replaceChildren(...this.#paths().filter((path) => !this.hasMany || opened.includes(path)).map(tab));
  }

  #forgetShown() {
    this.#spool.put("files", this.shown, null);
    this.#states.delete(this.shown);
  }
}
