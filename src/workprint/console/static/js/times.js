// Formats dates and replay positions.
const local = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** The server writes times in UTC. This puts them in the reader's zone. */
export function localTimes(root) {
  for (const time of root.querySelectorAll("time[datetime]")) {
    time.title ||= time.textContent;
    time.textContent = local.format(new Date(time.dateTime));
  }
}

/** Formats a position in a recording as m:ss or h:mm:ss. */
export function clock(ms) {
  const seconds = Math.floor(ms / 1000);
  const two = (part) => String(part % 60).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return minutes >= 60 ? `${Math.floor(minutes / 60)}:${two(minutes)}:${two(seconds)}` : `${minutes}:${two(seconds)}`;
}
