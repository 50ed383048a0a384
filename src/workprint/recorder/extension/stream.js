// This window's numbered events, appended to the spool that the controller delivers. spool.py describes the layout.
const crypto = require("node:crypto");
const fs = require("node:fs");
const path = require("node:path");

// JSON readers refuse half a character. Its replacement has the same length, so offsets hold.
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

class Stream {
  id = crypto.randomBytes(4).toString("hex");
  closed = false;
  #began = performance.now();
  #sequence = 0;
  #segment = 0;
  #size = 0;
  #file = null;
  #unwritten = "";

  constructor(spool, sessionId, segmentBytes) {
    Object.assign(this, { spool, sessionId, segmentBytes });
  }

  /** `order` places an event among those of other windows, whatever their clocks say. */
  emit(type, payload = {}, file = null, order = undefined) {
    if (this.closed) return;
    // Read together, because analysis compares the two to notice sleep and a clock that was set.
    const [wall, elapsed] = [Date.now(), performance.now() - this.#began];
    const event = {
      event_id: `${this.id}-${this.#sequence}`,
      session_id: this.sessionId,
      timestamp_utc: new Date(wall).toISOString(),
      source: "ide",
      event_type: type,
      sequence_no: this.#sequence++,
      artifact_ref: file ? `file:${file}` : "session",
      payload,
      stream_id: this.id,
      monotonic_ms: Math.round(elapsed),
      order,
    };
    this.#unwritten += `${JSON.stringify(event, wellFormed)}\n`;
    try {
      this.#file ??= fs.openSync(path.join(this.spool, this.#segmentName()), "a");
      fs.appendFileSync(this.#file, this.#unwritten);
      this.#size += this.#unwritten.length;
      this.#unwritten = "";
      if (this.#size >= this.segmentBytes) this.#nextSegment();
    } catch {
      // The disk is full. The events wait here, and go to a new segment because this one may end in half a line.
      this.#nextSegment();
    }
  }

  get behind() {
    return this.#unwritten !== "";
  }

  close() {
    this.emit("stream.closed");
    this.closed = true;
    this.#nextSegment();
  }

  #segmentName() {
    return `${this.id}.${String(this.#segment).padStart(6, "0")}.jsonl`;
  }

  #nextSegment() {
    if (this.#file !== null) fs.closeSync(this.#file);
    this.#file = null;
    this.#segment += 1;
    this.#size = 0;
  }
}

module.exports = { Stream, wellFormed };
