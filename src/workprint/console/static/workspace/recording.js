// One page load is one stream of events. Nothing outside this page is observed.
import { randomId } from "./server.js";

const HEARTBEAT_MS = 15_000;
// A tab in the background still gets a timer each minute, so a longer silence was sleep.
const SLEEP_MS = 150_000;
// At most 300 kB as JSON, and never half a character.
const PIECE = /[^]{1,50000}/gu;

export class Recording {
  closed = false;
  #spool;
  #sessionId;
  #streamId = `web-${randomId().slice(0, 12)}`;
  #next = 0;
  #started = performance.now();
  #clockOffset;
  #lastEventAt = Date.now();

  /** `at` dates the stream from that moment on the server's clock, and not from now. */
  constructor(spool, at = null) {
    this.#spool = spool;
    this.#sessionId = spool.notes.get("admission").session_id;
    this.#clockOffset = at === null ? spool.notes.get("clockOffset") : at - Date.now();
    if (!spool.notes.has("started")) {
      spool.put("notes", "started", true);
      this.emit("session.started");
    }
    setInterval(() => this.emit("session.heartbeat"), HEARTBEAT_MS);
    addEventListener("focus", () => this.emit("ide.focus.changed", { focused: true }));
    addEventListener("blur", () => this.emit("ide.focus.changed", { focused: false }));
  }

  emit(type, payload = {}, path = null) {
    if (this.closed) return;
    const silence = Date.now() - this.#lastEventAt;
    this.#lastEventAt += silence;
    if (silence > SLEEP_MS) this.emit("os.suspended", { seconds: Math.round((silence - HEARTBEAT_MS) / 1000) });
    // Padded, because the spool gives events back in the order of their ids.
    const id = `${this.#streamId}-${String(this.#next).padStart(7, "0")}`;
    this.#spool.put("events", id, {
      event_id: id,
      session_id: this.#sessionId,
      timestamp_utc: new Date(Date.now() + this.#clockOffset).toISOString(),
      monotonic_ms: Math.round(performance.now() - this.#started),
      source: "ide",
      stream_id: this.#streamId,
      sequence_no: this.#next++,
      event_type: type,
      artifact_ref: path === null ? "session" : `file:${path}`,
      payload,
    });
  }

  /** Reports a file as it is now, after `refused` did not arrive. */
  resend(path, refused) {
    const { event_type, artifact_ref, payload } = refused;
    const isAbout = artifact_ref === `file:${path}`;
    // Only the text as it was opened can be known for the starter, by its hash.
    if (isAbout && event_type === "ide.document.opened") this.#inPieces(event_type, "text", payload, path);
    if (!this.#spool.files.has(path)) return this.emit("ide.file.deleted", { resent: true }, path);
    const change_source = isAbout ? payload.change_source : undefined;
    this.#inPieces("ide.snapshot", "content", { content: this.#spool.files.get(path), change_source }, path);
  }

  /** Sends an event whose text, under `key`, may be more than a proxy lets through at once. */
  #inPieces(type, key, payload, path) {
    const [first = "", ...rest] = payload[key].match(PIECE) ?? [];
    this.emit(type, { ...payload, [key]: first, resent: true }, path);
    let offset = first.length;
    for (const text of rest) {
      this.emit("ide.document.changed", { changes: [{ offset, deleted: 0, text }], change_source: "disk", resent: true }, path);
      offset += text.length;
    }
  }

  close() {
    this.emit("stream.closed");
    this.closed = true;
  }
}
