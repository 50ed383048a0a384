// Holds one file's text and origins during a replay.
const decoder = new TextDecoder("utf-16le", { ignoreBOM: true });

/**
 * A gap buffer with one file's text during a replay. Each cell has a UTF-16 unit in its lower half and the unit's
 * origin in its upper half. The gap stays at the last edit, so that the next keystroke moves nothing.
 */
export class FileBuffer {
  #cells = new Uint32Array(256);
  #gapStart = 0;
  #gapEnd = 256;

  /** Gives the cells that were removed, so that the splice can be undone. */
  splice(offset, deleted, added) {
    this.#moveGap(offset);
    const removed = deleted ? this.#cells.slice(this.#gapEnd, this.#gapEnd + deleted) : [];
    this.#gapEnd += removed.length;
    if (added.length > this.#gapEnd - this.#gapStart) this.#grow(added.length);
    this.#cells.set(added, this.#gapStart);
    this.#gapStart += added.length;
    return removed;
  }

  read() {
    const units = new Uint16Array(this.#cells.length - this.#gapEnd + this.#gapStart);
    const origins = new Uint8Array(units.length);
    for (let at = 0; at < units.length; at++) {
      const cell = this.#cells[at < this.#gapStart ? at : at + this.#gapEnd - this.#gapStart];
      units[at] = cell;
      origins[at] = cell >>> 16;
    }
    return { text: decoder.decode(units), origins };
  }

  #moveGap(offset) {
    const shift = offset - this.#gapStart;
    if (shift < 0) this.#cells.copyWithin(this.#gapEnd + shift, offset, this.#gapStart);
    if (shift > 0) this.#cells.copyWithin(this.#gapStart, this.#gapEnd, this.#gapEnd + shift);
    this.#gapStart += shift;
    this.#gapEnd += shift;
  }

  #grow(needed) {
    const tail = this.#cells.subarray(this.#gapEnd);
    const grown = new Uint32Array(2 * this.#cells.length + needed);
    grown.set(this.#cells.subarray(0, this.#gapStart));
    this.#gapEnd = grown.length - tail.length;
    grown.set(tail, this.#gapEnd);
    this.#cells = grown;
  }
}
