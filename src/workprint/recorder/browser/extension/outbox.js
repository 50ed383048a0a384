// Holds a page's reports until the recorder acknowledges them, so that none is lost if the service worker stops.
globalThis.outbox = (() => {
  const RETRY_MS = 500;
  // Far more than a file of code or an answer. A longer text keeps its start.
  const MAX_TEXT_CHARS = 200_000;

  const sender = crypto.getRandomValues(new Uint32Array(3)).join("-");
  const waiting = [];
  const gatherers = [];
  let first = 0;
  let retry;

  async function send() {
    clearTimeout(retry);
    // The id is gone once the extension has been switched off.
    if (!waiting.length || !chrome.runtime?.id) return;
    retry = setTimeout(send, RETRY_MS);
    const end = first + waiting.length;
    const acknowledged = await chrome.runtime.sendMessage({ sender, first, reports: waiting }).catch(() => false);
    if (acknowledged && end > first) {
      waiting.splice(0, end - first);
      first = end;
    }
  }

  function gather() {
    for (const gatherer of gatherers) gatherer();
  }

  async function drain() {
    gather();
    while (waiting.length) await send();
  }

  chrome.runtime.onMessage.addListener((_, __, done) => {
    drain().then(done);
    return true;
  });
  addEventListener("pagehide", () => {
    gather();
    // The page is closing and cannot retry, so leave its reports in storage for the service worker to deliver.
    if (waiting.length && chrome.runtime?.id) chrome.storage.local.set({ [sender]: { sender, first, reports: waiting } });
  });

  return {
    add(entry) {
      waiting.push("text" in entry ? { ...entry, text: entry.text.slice(0, MAX_TEXT_CHARS).toWellFormed() } : entry);
      send();
    },
    /** Makes the scripts that report after a delay report now. */
    gather,
    onGather: (gatherer) => gatherers.push(gatherer),
  };
})();
