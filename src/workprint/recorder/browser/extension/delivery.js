// Hands reports to the recorder, in the order in which they came.
import session from "./session.js";

let previous = Promise.resolve();

/**
 * Runs `task` after the earlier ones. Resolves to whether the recorder answered; a refusal counts, since sending again
 * would not help.
 */
function inTurn(task) {
  previous = previous.then(task).then(
    () => true,
    () => false,
  );
  return previous;
}

const post = (delivery) => fetch(session.inbox, { method: "POST", body: JSON.stringify(delivery) });

export const deliver = (delivery) => inTurn(() => post(delivery));

export const report = (entry, about = {}) =>
  deliver({ sender: crypto.randomUUID(), first: 0, reports: [entry], ...about });

/** Delivers what pages left in storage as they closed. */
export const deliverLeftovers = () =>
  inTurn(async () => {
    for (const [key, delivery] of Object.entries(await chrome.storage.local.get())) {
      await post(delivery);
      await chrome.storage.local.remove(key);
    }
  });
