// Plays, pauses and seeks the replay.
import { ReplayState } from "./replay-state.js";

// With idle time skipped, no wait on screen is longer than this.
const MAX_WAIT_MS = 400;

/** The replay's current time and open file. The other parts of the page register with `watch` to follow them. */
export class Player {
  ms = 0;
  path = null;
  playing = false;
  speed = 1;
  skipsIdle = true;
  #watchers = [];
  #eventTimes = [];
  #frame = 0;

  /** Loads a recording. `eventTimes` are when things other than edits happened. A player at the end stays there. */
  load(recording, eventTimes) {
    const first = !this.replay;
    const atEnd = first || this.ms >= this.duration;
    const latest = this.replay?.latest;
    this.recording = recording;
    this.duration = recording.script.duration_ms;
    this.replay = new ReplayState(recording.script);
    this.#eventTimes = Float64Array.from([0, ...this.replay.times, ...eventTimes, this.duration]).sort();
    if (atEnd) this.ms = this.duration;
    this.replay.seek(this.ms);
    if (first) this.path = recording.main;
    this.#show({ loaded: true, edited: true, follow: !first && latest?.ms !== this.replay.latest?.ms });
  }

  watch(watcher) {
    this.#watchers.push(watcher);
  }

  seek(ms) {
    this.ms = Math.min(Math.max(ms, 0), this.duration);
    const edited = this.replay.seek(this.ms);
    this.#show({ edited, follow: edited });
  }

  /** Pauses at a time, and scrolls to the edit made at that time even if the text did not change. */
  goTo(ms) {
    this.pause();
    this.seek(ms);
    if (this.replay.latest?.ms === this.ms) this.#show({ follow: true });
  }

  open(path) {
    this.path = path;
    this.#show({});
  }

  step(direction) {
    this.goTo(direction > 0 ? this.#nextEventTime() : (this.#eventTimes.findLast((time) => time < this.ms) ?? 0));
  }

  play() {
    if (this.playing) return;
    this.playing = true;
    this.seek(this.ms >= this.duration ? 0 : this.ms);
    let before;
    const advance = (now) => {
      // A hidden tab gets no animation frames. Limit the step, so that the replay does not jump when the tab returns.
      const onward = this.ms + Math.min(now - (before ?? now), 250) * this.speed;
      before = now;
      this.seek(this.skipsIdle ? Math.max(onward, this.#nextEventTime() - MAX_WAIT_MS * this.speed) : onward);
      if (this.ms >= this.duration) this.pause();
      else this.#frame = requestAnimationFrame(advance);
    };
    this.#frame = requestAnimationFrame(advance);
  }

  pause() {
    if (!this.playing) return;
    cancelAnimationFrame(this.#frame);
    this.playing = false;
    this.ms = Math.floor(this.ms);
    this.#show({});
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  #nextEventTime() {
    return this.#eventTimes.find((time) => time > this.ms) ?? this.duration;
  }

  #show(change) {
    const { buffers, latest } = this.replay;
    if (change.follow && buffers.has(latest?.path)) this.path = latest.path;
    if (!buffers.has(this.path)) this.path = buffers.keys().next().value ?? null;
    for (const watcher of this.#watchers) watcher(change);
  }
}
