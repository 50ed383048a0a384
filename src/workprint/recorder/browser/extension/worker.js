// The extension's service worker, which reports navigation and focus, and passes pages' reports to the recorder. The
// browser may stop it at any time, so pages resend their reports until acknowledged, and the recorder numbers them.
import { deliver, deliverLeftovers, report } from "./delivery.js";

const ALIVE_MS = 5000;
// On Linux no event says that the focus has gone to another program.
const FOCUS_MS = 500;

// The URL that each tab asked for. If the worker is stopped, only the URL before a redirect is lost.
const asked = new Map();

let reported = { focused: null, at: 0 };

async function reportAlive() {
  const windows = await chrome.windows.getAll({ windowTypes: ["normal", "popup", "devtools"] });
  const now = { focused: windows.some((each) => each.focused), at: performance.now() };
  if (now.focused === reported.focused && now.at - reported.at < ALIVE_MS) return;
  reported = now;
  deliverLeftovers();
  report({ kind: "alive", focused: now.focused });
}

chrome.webNavigation.onBeforeNavigate.addListener(({ frameId, tabId, url }) => {
  if (frameId === 0) asked.set(tabId, url);
});

chrome.webNavigation.onCommitted.addListener((page) => {
  if (page.frameId !== 0) return;
  const entry = {
    kind: "committed",
    url: page.url,
    asked: asked.get(page.tabId) ?? page.url,
    transition: page.transitionType,
    redirected: page.transitionQualifiers.some((name) => name.endsWith("_redirect")),
  };
  asked.delete(page.tabId);
  report(entry, { tab: page.tabId, document: page.documentId });
});

chrome.runtime.onMessage.addListener((delivery, { tab, documentId }, acknowledge) => {
  // A frame does not know the address that the person sees.
  const reports = delivery.reports.map((entry) => (entry.url === "" ? { ...entry, url: tab?.url ?? "" } : entry));
  deliver({ ...delivery, reports, tab: tab?.id, document: documentId }).then(acknowledge);
  return true;
});

chrome.runtime.onInstalled.addListener(async () => {
  const tabs = await chrome.tabs.query({});
  await chrome.tabs.create({ url: "start.html" });
  for (const tab of tabs) {
    const url = tab.pendingUrl ?? tab.url;
    if (url === "about:blank") chrome.tabs.remove(tab.id);
    // Tabs that loaded before the extension did, such as restored ones, have none of its scripts.
    else if (url.startsWith("http")) chrome.tabs.reload(tab.id);
  }
});

chrome.storage.onChanged.addListener(deliverLeftovers);
chrome.windows.onFocusChanged.addListener(reportAlive);
chrome.alarms.onAlarm.addListener(reportAlive);
chrome.alarms.create({ periodInMinutes: 0.25 });
setInterval(reportAlive, FOCUS_MS);
deliverLeftovers();
reportAlive();
