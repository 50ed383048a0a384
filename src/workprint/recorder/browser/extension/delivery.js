// Hands reports to the recorder, in the order in which they came.
import session from "./session.js";

let previous = Promise.resolve();

/** Resolves to whether the recorder has dealt with it. What it refuses, it would refuse again. */
export function deliver(delivery) {
  const post = () => fetch(session.inbox, { method: "POST", body: JSON.stringify(delivery) });
  previous = previous.then(post).then(
    () => true,
    () => false,
  );
  return previous;
}

export function report(entry, about = {}) {
  return deliver({ sender: crypto.randomUUID(), first: 0, reports: [entry], ...about });
}
