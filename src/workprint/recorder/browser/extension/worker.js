// The browser may stop this worker at any moment, so it owns nothing: pages repeat their reports until these are
// acknowledged, and the recorder does the numbering.
import { deliver, report } from "./delivery.js";

const ALIVE_MS = 5000;

// By tab. Losing it loses only the address before a redirect.
const asked = new Map();

async function reportAlive() {
  const windows = await chrome.windows.getAll({ windowTypes: ["normal", "popup", "devtools"] });
  await report({ kind: "alive", focused: windows.some((each) => each.focused) });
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
  const reports = delivery.reports.map((entry) => (entry.url === null ? { ...entry, url: tab?.url ?? "" } : entry));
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

chrome.windows.onFocusChanged.addListener(reportAlive);
chrome.alarms.onAlarm.addListener(reportAlive);
chrome.alarms.create({ periodInMinutes: 0.25 });
setInterval(reportAlive, ALIVE_MS);
reportAlive();
