// The candidate's files: which is shown, and making, renaming and deleting them.
import { say } from "/static/js/say.js";
import { fromResponse, languageId, mountEditor, newState } from "./editor.js";
import { $, element } from "./elements.js";
import { hash } from "./recording.js";

const MAX_PATH_BYTES = 240;
const encode = (text) => new TextEncoder().encode(text);

/** Fires "selection" when another file is shown, or other text is selected. */
export class Files extends EventTarget {
  /** The path of the file in the editor. */
  shown = null;
  #spool;
  #recording;
  #view = mountEditor($("editor"));
  // Each file keeps its own selection and undo history.
  #states = new Map();
  #unsaved = new Set();

  constructor(spool, recording) {
    super();
    this.#spool = spool;
    this.#recording = recording;
    const hashes = Object.fromEntries([...spool.files].map(([path, text]) => [path, hash(text)]));
    recording.emit("ide.workspace.opened", { files: hashes });
    this.show([spool.notes.get("shown"), this.#likeliest()].find((path) => spool.files.has(path)));
    $("new-file").onclick = () => this.#askName("Name of the new file", "", (path) => this.#create(path));
    $("rename-file").onclick = () => this.#askName(`New name for ${this.shown}`, this.shown, (path) => this.#rename(path));
    $("delete-file").onclick = () => this.#delete();
  }

  get all() {
    return Object.fromEntries(this.#spool.files);
  }

  get context() {
    const { state } = this.#view;
    const { from, to } = state.selection.main;
    return { path: this.shown, text: this.#spool.files.get(this.shown), selection: state.sliceDoc(from, to) };
  }

  show(path) {
    if (this.#states.has(this.shown)) this.#states.set(this.shown, this.#view.state);
    this.save();
    if (!this.#states.has(path)) {
      const text = this.#spool.files.get(path);
      this.#recording.emit("ide.document.opened", { text, language_id: languageId(path) }, path);
      this.#states.set(path, newState(path, text, this.#listeners(path)));
    }
    this.shown = path;
    this.#spool.put("notes", "shown", path);
    this.#view.setState(this.#states.get(path));
    this.#drawTabs();
    this.dispatchEvent(new Event("selection"));
  }

  /** Every edit is kept as it is made. A save only records a hash, by which the server checks its replay. */
  save() {
    for (const path of this.#unsaved) {
      this.#recording.emit("ide.document.saved", { sha256: hash(this.#spool.files.get(path)) }, path);
    }
    this.#unsaved.clear();
  }

  /** Replaces the selection, or the whole file. */
  applyResponse(text, responseId, whole) {
    const { state } = this.#view;
    const { from, to } = whole ? { from: 0, to: state.doc.length } : state.selection.main;
    const insert = state.toText(text);
    this.#view.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      annotations: fromResponse.of(responseId ?? null),
      scrollIntoView: true,
    });
    this.#recording.emit("ide.ai.accepted", { response_id: responseId, accepted_text: `${insert}` }, this.shown);
    this.#view.focus();
  }

  #listeners(path) {
    return {
      changed: (payload, text) => {
        if (this.#recording.closed) return;
        this.#recording.emit("ide.document.changed", payload, path);
        this.#spool.put("files", path, text);
        this.#unsaved.add(path);
      },
      selected: () => this.dispatchEvent(new Event("selection")),
      copied: (text) => this.#recording.emit("ide.clipboard.copy", { selected_text: text }, path),
    };
  }

  #paths() {
    return [...this.#spool.files.keys()].sort((a, b) => a.localeCompare(b));
  }

  /** The source file that the statement names first. */
  #likeliest() {
    const { task_prompt, language } = this.#spool.notes.get("admission").manifest;
    const rank = (path) => (task_prompt + " ".repeat(2) + path).indexOf(path);
    const sources = this.#paths().filter((path) => languageId(path) === language);
    return sources.sort((a, b) => rank(a) - rank(b))[0] ?? this.#paths()[0];
  }

  #drawTabs() {
    const tab = (path) => {
      const onclick = () => {
        this.show(path);
        this.#view.focus();
      };
      return element("button", { type: "button", textContent: path, ariaCurrent: path === this.shown || null, onclick });
    };
    $("files").replaceChildren(...this.#paths().map(tab));
    $("delete-file").disabled = this.#spool.files.size === 1;
  }

  #askName(label, value, use) {
    const form = $("naming").querySelector("form");
    form.querySelector("label > span").textContent = label;
    form.path.value = value;
    form.path.oninput = () => form.path.setCustomValidity(this.#objection(form.path.value.trim().normalize()));
    form.path.oninput();
    form.onsubmit = () => use(form.path.value.trim().normalize());
    $("naming").showModal();
  }

  #objection(path) {
    const plain = path.split("/").every((part) => !["", ".", ".."].includes(part)) && !/[\p{C}\\]|[^\S ]/u.test(path);
    if (!plain || encode(path).length > MAX_PATH_BYTES) return "Use a plain name, such as notes.md or src/parse.py.";
    const clashes = (other) => `${other}/`.startsWith(`${path}/`) || path.startsWith(`${other}/`);
    return this.#paths().some(clashes) ? "A file or folder already has that name." : "";
  }

  #create(path) {
    this.#recording.emit("ide.file.created", { text: "" }, path);
    this.#spool.put("files", path, "");
    this.show(path);
    setTimeout(() => this.#view.focus());
  }

  #rename(to) {
    this.save();
    this.#recording.emit("ide.file.renamed", { to }, this.shown);
    this.#spool.put("files", to, this.#spool.files.get(this.shown));
    this.#forgetShown();
    this.show(to);
  }

  #delete() {
    const path = this.shown;
    if (!confirm(`Delete ${path}? This cannot be undone.`)) return;
    this.save();
    this.#recording.emit("ide.file.deleted", {}, path);
    this.#forgetShown();
    this.show(this.#likeliest());
    say(`Deleted ${path}.`);
  }

  #forgetShown() {
    this.#spool.put("files", this.shown, null);
    this.#states.delete(this.shown);
  }
}
