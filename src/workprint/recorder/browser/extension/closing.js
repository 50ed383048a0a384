// The recorder opens this page at the end, to collect what the other pages still hold.
import { deliverLeftovers, report } from "./delivery.js";

// A tab that the browser has frozen never answers.
const TIMEOUT_MS = 4000;

const tabs = await chrome.tabs.query({ url: ["http://*/*", "https://*/*"] });
await Promise.race([
  Promise.allSettled(tabs.map((tab) => chrome.tabs.sendMessage(tab.id, "drain", { frameId: 0 }))),
  new Promise((resolve) => setTimeout(resolve, TIMEOUT_MS)),
]);
await deliverLeftovers();
await report({ kind: "drained" });
