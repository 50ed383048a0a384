// Shows short status messages, and copies text to the clipboard.
const SHOWN_MS = 5000;

/** Shows a short message at the foot of the window, and has a screen reader speak it. */
export function say(text) {
  document.querySelector(".said")?.remove();
  const message = Object.assign(document.createElement("div"), { className: "said", role: "status" });
  document.querySelector("main").append(message);
  // A live region is spoken only when it changes after it was added.
  requestAnimationFrame(() => (message.textContent = text));
  setTimeout(() => message.remove(), SHOWN_MS);
}

export async function copy(text) {
  // Browsers offer the clipboard only over HTTPS and on loopback, and may still refuse.
  try {
    await navigator.clipboard.writeText(text);
    say("Copied.");
  } catch {
    prompt("Copy this:", text);
  }
}
