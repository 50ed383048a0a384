// Sends the spool to the server, and deletes an event only once the server has it.
import { Recording } from "./recording.js";
import { ask, Refused, Replaced, Unreachable } from "./server.js";
import { changedPaths } from "./spool.js";

const PAUSE_MS = 1000;
const MAX_PAUSE_MS = 8000;
// Under the 1 MB that proxies allow by default.
const BATCH_CHARS = 250_000;
// A batch small enough for the browser to finish sending after the page has closed.
const UNLOAD_BATCH_CHARS = 20_000;
// A proxy may refuse only briefly, so a refused event is tried this many times before it is given up.
const TRIES = 4;

// Firewalls answer 403 or 406 to content that they dislike. Workprint's own 403 is about the sender.
const isCausedByEvents = (error) => (error instanceof Refused ? [400, 413] : [400, 403, 406, 413]).includes(error.status);
const affectsFileText = (event) => event.event_type === "ide.document.opened" || changedPaths([event]).size > 0;

export class Shipper extends EventTarget {
  /** Why the last delivery failed, or null. A "change" event follows each attempt. */
  lastError = null;
  /** The page's own stream, once it has one. */
  recording = null;
  #isReplaced = Promise.withResolvers();
  /** Resolves if the server says that another client has the session. What is sent from then on is set aside. */
  replaced = this.#isReplaced.promise;
  #spool;
  #token;
  #wake = () => {};
  #stopped = false;

  constructor(spool) {
    super();
    this.#spool = spool;
    this.#token = spool.notes.get("admission").session_token;
    addEventListener("online", () => this.#wake());
    this.#run();
  }

  get refused() {
    return this.lastError instanceof Refused;
  }

  /** Resolves after the next attempt to deliver. */
  attempted() {
    return new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
  }

  /** Resolves when the server has everything. */
  async drained() {
    this.#wake();
    while (this.#spool.events.size) await this.attempted();
  }

  /** Sends what a replaced client never delivered, for the reviewer to see, and stops. */
  async setAsideBacklog() {
    while (this.#spool.events.size && !this.refused) await this.attempted();
    this.#stopped = true;
  }

  /** Tries once more as the page closes. The events stay in the spool, because the answer will not be seen. */
  sendOnUnload() {
    this.#stopped = true;
    const events = this.#batch(UNLOAD_BATCH_CHARS);
    if (events.length) ask("/api/events", { token: this.#token, body: { events }, keepalive: true }).catch(() => {});
  }

  async #run() {
    let pause = PAUSE_MS;
    while (!this.#stopped) {
      try {
        while (this.#spool.events.size && !this.#stopped) {
          const more = await this.#deliver();
          if (!more) break;
        }
        [this.lastError, pause] = [null, PAUSE_MS];
      } catch (error) {
        [this.lastError, pause] = [error, Math.min(pause * 2, MAX_PAUSE_MS)];
      }
      this.dispatchEvent(new Event("change"));
      await new Promise((resolve) => {
        this.#wake = resolve;
        // Spread out, so that a room full of candidates does not return in the same instant.
        setTimeout(resolve, pause * (0.5 + Math.random() / 2));
      });
    }
  }

  /** Returns whether a backlog is left. */
  async #deliver() {
    const events = this.#batch(BATCH_CHARS);
    const more = events.length < this.#spool.events.size;
    // Write to disk before sending, so that the server never has an edit that this browser could lose in a crash.
    await this.#spool.written();
    return !(await this.#send(events)) || more;
  }

  /** Halves a refused batch until one event is to blame. Returns whether the server took them all. */
  async #send(events, tries = TRIES) {
    try {
      await this.#post(events);
      for (const event of events) this.#spool.put("events", event.event_id, null);
      return true;
    } catch (error) {
      if (!isCausedByEvents(error)) throw error;
    }
    // If an empty batch is refused as well, the events are not at fault, and this throws.
    await this.#post([]);
    if (events.length > 1) {
      const half = events.length >> 1;
      const first = await this.#send(events.slice(0, half));
      return (await this.#send(events.slice(half))) && first;
    }
    if (tries > 1) return this.#send(events, tries - 1);
    await this.#sendPlaceholder(events[0]);
    if (!this.#stopped) this.#giveUpOn(events[0]);
    return false;
  }

  async #post(events) {
    try {
      const answer = await ask("/api/events", { token: this.#token, body: { events } });
      if (answer.received !== events.length) throw new Unreachable("What answered is not Workprint.");
    } catch (error) {
      if (!(error instanceof Replaced)) throw error;
      // The new client may be another tab of this browser, so the events stay on disk for it to deliver.
      this.#spool.release();
      this.#isReplaced.resolve();
    }
  }

  /**
   * Sends a placeholder with the event's sequence number, so that the stream has no gap. If a proxy refuses even that,
   * the event was not the cause, and this throws.
   */
  async #sendPlaceholder(event) {
    // The second try leaves out the file's name, which a filter may refuse.
    const refs = affectsFileText(event) ? [event.artifact_ref, "file:"] : ["session"];
    const payload = event.payload.change_source === "paste" ? { change_source: "paste" } : {};
    for (const artifact_ref of refs) {
      try {
        return await this.#post([{ ...event, event_type: "stream.withheld", artifact_ref, payload }]);
      } catch (error) {
        if (!isCausedByEvents(error) || (error instanceof Unreachable && artifact_ref === refs.at(-1))) throw error;
      }
    }
  }

  #giveUpOn(event) {
    const { events, notes } = this.#spool;
    if (event.payload.resent) {
      this.#spool.put("notes", "undelivered", true);
    } else if (affectsFileText(event)) {
      // Later events build on this one, and may have moved its text to another name.
      const renames = [...events.values()].filter(({ payload }) => payload.to);
      this.#resend(new Set([event.artifact_ref.slice("file:".length), ...changedPaths(renames)]), event);
    }
    this.#spool.put("notes", "refused", [...(notes.get("refused") ?? []), event]);
    this.#spool.put("events", event.event_id, null);
  }

  #resend(paths, refused) {
    const live = this.recording?.closed === false;
    // Timestamp them just after the last event, because anything dated after the deadline does not count.
    const last = [...this.#spool.events.values()].reduce((at, event) => Math.max(at, Date.parse(event.timestamp_utc)), 0);
    const recording = live ? this.recording : new Recording(this.#spool, last + 1);
    for (const path of paths) recording.resend(path, refused);
    if (!live) recording.close();
  }

  #batch(room) {
    const events = [];
    for (const event of this.#spool.events.values()) {
      room -= JSON.stringify(event).length;
      if (room < 0 && events.length) break;
      events.push(event);
    }
    return events;
  }
}
