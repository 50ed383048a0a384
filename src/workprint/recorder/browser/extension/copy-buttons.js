// A copy button writes to the clipboard without any copy event, so this runs among the page's own scripts to see it.
(() => {
  // Pages without HTTPS have no such interface.
  if (!window.Clipboard) return;

  function watch(method, textOf) {
    Clipboard.prototype[method] = new Proxy(Clipboard.prototype[method], {
      apply(write, clipboard, parameters) {
        const written = Reflect.apply(write, clipboard, parameters);
        written
          .then(() => textOf(parameters[0]))
          .then((detail) => dispatchEvent(new CustomEvent("workprint-copied", { detail })))
          .catch(() => {});
        return written;
      },
    });
  }

  watch("writeText", String);
  watch("write", async ([item]) => (await item.getType("text/plain")).text());
})();
