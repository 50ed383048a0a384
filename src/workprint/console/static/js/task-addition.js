// Follows a task that is being added, until it is added or refused.
import { byId, fetchPart } from "./dom.js";
import { say } from "./say.js";
import { swap } from "./swap.js";

const EVERY_MS = 1000;

while (byId("addition").dataset.ended === "false") {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
  try {
    swap([(await fetchPart(location.href)).getElementById("addition")]);
  } catch (error) {
    say(error.message);
  }
}
