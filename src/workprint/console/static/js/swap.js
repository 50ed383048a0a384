// Replaces parts of the page with newer ones from the server.
import { byId } from "./dom.js";
import { localTimes } from "./times.js";

/** Puts each element in the place of the one with its id. */
export function swap(elements) {
  for (const fresh of [...elements]) {
    localTimes(fresh);
    byId(fresh.id)?.replaceWith(fresh);
  }
  document.dispatchEvent(new Event("swapped"));
}
