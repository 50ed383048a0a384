// Rebuilds the files as they were at any time in a replay.
import { FileBuffer } from "./file-buffer.js";

export const ORIGINS = ["starter", "typed", "ai", "external", "tool"];

/** The files at one time in a replay. It applies and undoes the server's list of edits to reach any time. */
export class ReplayState {
  /** The files that exist now, by path. */
  buffers = new Map();
  #played = 0;
  #undo = [];
  #script;
  #origins;

  constructor(script) {
    this.#script = script;
    this.#origins = script.marks.map((mark) => ORIGINS.indexOf(mark.origin) << 16);
  }

  get times() {
    return this.#script.steps.map((step) => step[0]);
  }

  /** The latest splice so far. */
  get latest() {
    if (!this.#played) return null;
    const [ms, , path, offset, , text] = this.#script.steps[this.#played - 1];
    return { ms, path: this.#script.paths[path], from: offset, to: offset + text.length };
  }

  /** Moves to a time, and returns whether any edit was applied or undone. */
  seek(ms) {
    const { steps } = this.#script;
    const before = this.#played;
    while (this.#played < steps.length && steps[this.#played][0] <= ms) this.#applyStep(steps[this.#played++]);
    while (this.#played > 0 && steps[this.#played - 1][0] > ms) this.#undoStep(steps[--this.#played]);
    return this.#played !== before;
  }

  #applyStep([, , file, offset, deleted, text, runs]) {
    const path = this.#script.paths[file];
    const earlier = this.buffers.get(path);
    if (offset < 0) this.buffers.delete(path);
    else if (!earlier) this.buffers.set(path, new FileBuffer());
    const removed = this.buffers.get(path)?.splice(offset, deleted, this.#cells(text, runs));
    this.#undo.push({ earlier, removed });
  }

  #undoStep([, , file, offset, , text]) {
    const path = this.#script.paths[file];
    const { earlier, removed } = this.#undo.pop();
    if (!earlier) this.buffers.delete(path);
    else if (offset < 0) this.buffers.set(path, earlier);
    else earlier.splice(offset, text.length, removed);
  }

  #cells(text, runs) {
    const cells = [];
    for (let run = 0; run < runs.length; run += 2) {
      const origin = this.#origins[runs[run + 1]];
      for (let left = runs[run]; left > 0; left--) cells.push(origin | text.charCodeAt(cells.length));
    }
    return cells;
  }
}
