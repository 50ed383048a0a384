// Turns what happens in the workspace into events. Each page load is one stream, and only this page is observed.
import { bytesToHex, sha256 } from "/static/vendor/workspace.js";
import { randomId } from "./server.js";
import { changesToStarter, unsentFiles } from "./starter.js";

const HEARTBEAT_MS = 15_000;
// Even a background tab runs its timers once a minute, so a longer gap means that the machine was asleep.
const SLEEP_MS = 150_000;
// Splits text into pieces of at most 300 kB as JSON, without splitting a character.
const PIECE = /[^]{1,50000}/gu;
const ABOUT_FILES = /^ide\.(document|file|snapshot|workspace)/;

export const hash = (text) => bytesToHex(sha256(new TextEncoder().encode(text)));

export class Recording {
  closed = false;
  #spool;
  #sessionId;
  #streamId = `web-${randomId().slice(0, 12)}`;
  #order;
  #next = 0;
  #started = performance.now();
  #clockOffset;
  #lastEventAt = Date.now();

  /** `at` dates the stream from that moment on the server's clock, and not from now. */
  constructor(spool, at = null) {
    this.#spool = spool;
    const { session_id, client_no = 0 } = spool.notes.get("admission");
    this.#sessionId = session_id;
    // The server replays streams in this order and not by timestamp, because clock offsets are only estimates.
    this.#order = [client_no, (spool.notes.get("streams") ?? 0) + 1];
    spool.put("notes", "streams", this.#order[1]);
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
      ...(ABOUT_FILES.test(type) && { order: this.#order }),
    });
  }

  /** Ends the session with the final text of the recorded files. The server has the starter's text already. */
  end(paths) {
    const { files: changed, deleted } = changesToStarter(this.#spool);
    for (const path of paths.filter((each) => Object.hasOwn(changed, each))) {
      for (const piece of changed[path].match(PIECE) ?? []) this.emit("ide.file.submitted", { text: piece }, path);
    }
    const hashes = Object.fromEntries(paths.map((path) => [path, hash(this.#spool.files.get(path))]));
    // A starter file that this browser never fetched is not in `hashes` either, so the deleted ones are named.
    const isPartial = unsentFiles(this.#spool).size > 0;
    this.emit("ide.workspace.submitted", { files: hashes, ...(isPartial && { deleted_files: deleted }) });
    this.emit("session.ended");
    this.close();
  }

  /** Sends a file's current text, because the event `refused`, which changed it, could not be delivered. */
  resend(path, refused) {
    const { event_type, artifact_ref, payload } = refused;
    const isAbout = artifact_ref === `file:${path}`;
    // Resend the text as it was opened, since the server recognises starter code by that text's hash.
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
