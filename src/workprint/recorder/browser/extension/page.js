// Reports where a page is, and what is copied from it.
/* global outbox */
(() => {
  const isTop = window === window.top;

  function watchAddress() {
    const moved = () => outbox.add({ kind: "moved", url: location.href });
    outbox.add({ kind: "loaded", url: location.href });
    window.navigation?.addEventListener("currententrychange", moved);
    addEventListener("pageshow", (event) => event.persisted && moved());
  }

  if (isTop && document.prerendering) document.addEventListener("prerenderingchange", watchAddress);
  else if (isTop) watchAddress();

  function copied(text) {
    if (!text) return;
    outbox.gather();
    outbox.add({ kind: "copied", url: isTop ? location.href : "", text });
  }

  function onCopy(event) {
    const field = event.composedPath()[0];
    // A one-line field can be a password that the person has made visible.
    if (!event.isTrusted || field instanceof HTMLInputElement) return;
    const selected =
      field instanceof HTMLTextAreaElement
        ? field.value.slice(field.selectionStart, field.selectionEnd)
        : String(getSelection());
    // A page may put a text of its own on the clipboard, which can be read only after its handlers have run.
    const finish = () => {
      clearTimeout(ifSwallowed);
      removeEventListener(event.type, finish);
      copied((event.defaultPrevented && event.clipboardData.getData("text/plain")) || selected);
    };
    const ifSwallowed = setTimeout(finish);
    addEventListener(event.type, finish);
  }

  addEventListener("copy", onCopy, true);
  addEventListener("cut", onCopy, true);
  addEventListener("workprint-copied", ({ detail }) => {
    if (typeof detail === "string" && navigator.userActivation.hasBeenActive) copied(detail);
  });
})();
