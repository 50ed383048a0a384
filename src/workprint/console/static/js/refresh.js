// Keeps the element with the id "fresh" up to date, except while the reader is using it.
import { byId, fetchPart } from "./dom.js";
import { say } from "./say.js";
import { swap } from "./swap.js";

const EVERY_MS = 5000;

setInterval(async () => {
  if (document.hidden || byId("fresh").matches(":focus-within") || String(getSelection())) return;
  try {
    swap([(await fetchPart(location.href)).getElementById("fresh")]);
  } catch (error) {
    say(error.message);
  }
}, EVERY_MS);
