// The time left. The server keeps the clock: this page only shows it, and asks again now and then.
import { say } from "/static/js/say.js";
import { $ } from "./elements.js";
import { Replaced } from "./server.js";

const CHECK_MS = 30_000;
const QUICK_TIMEOUT_MS = 4000;
const WARN_AT_MINUTES = [1, 5];

export class Clock {
  /** Whether the server has said that the session is over. */
  over = false;
  #isReplaced = Promise.withResolvers();
  /** Resolves if the server says that another client has the session. */
  replaced = this.#isReplaced.promise;
  #spool;
  #api;
  // The deadline on the page's steady clock, which setting the machine's clock back does not move.
  #steadyDeadline;

  constructor(spool, api) {
    this.#spool = spool;
    this.#api = api;
    this.#steadyDeadline = performance.now() + this.#leftByDate;
  }

  get msLeft() {
    return Math.min(this.#leftByDate, this.#steadyDeadline - performance.now());
  }

  get #leftByDate() {
    const { notes } = this.#spool;
    return Date.parse(notes.get("deadline") ?? notes.get("admission").deadline_at) - Date.now() - notes.get("clockOffset");
  }

  get running() {
    return !this.over && this.msLeft > 0;
  }

  /** Asks the server for the deadline and status. If it does not answer, the last known values stay. */
  async check() {
    const asked = performance.now();
    const answer = await this.#api("bootstrap", { timeoutMs: QUICK_TIMEOUT_MS }).catch((error) => {
      if (error instanceof Replaced) this.#isReplaced.resolve();
    });
    if (!answer) return;
    // The server read its clock at some point during the round trip, which gives a range of possible offsets. Keep the
    // current offset if it is in that range, so that a slow answer does not make it worse.
    const minOffset = Date.parse(answer.server_time) - Date.now();
    const maxOffset = minOffset + Math.round(performance.now() - asked);
    this.#spool.put("notes", "clockOffset", Math.min(Math.max(this.#spool.notes.get("clockOffset"), minOffset), maxOffset));
    this.#spool.put("notes", "deadline", answer.deadline_at);
    this.#steadyDeadline = performance.now() + this.#leftByDate;
    this.over = !["created", "active"].includes(answer.status);
  }

  /** Resolves when time is up. */
  async run() {
    const checking = setInterval(() => this.check(), CHECK_MS);
    const warning = () => WARN_AT_MINUTES.find((minutes) => this.msLeft <= minutes * 60_000);
    let warned = warning();
    while (this.running) {
      this.#draw();
      if (warning() !== warned && (warned = warning())) say(`${warned} min left. Your work is submitted by itself at the end.`);
      await new Promise((resolve) => setTimeout(resolve, 250));
      // The machine's own clock may have been set forward.
      if (!this.running) await this.check();
    }
    clearInterval(checking);
  }

  #draw() {
    const seconds = Math.ceil(this.msLeft / 1000);
    const minutes = Math.ceil(seconds / 60);
    const close = minutes <= Math.max(...WARN_AT_MINUTES);
    // Show seconds only near the end, since a ticking clock is distracting.
    const rough = minutes >= 100 ? `${Math.floor(minutes / 60)} h ${minutes % 60} min` : `${minutes} min`;
    $("clock").textContent = `${close ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}` : rough} left`;
    $("clock").classList.toggle("close", close);
  }
}
