// Follows a chat on a provider's page. It reports only what is sent and answered now: no draft, and no older chat.
/* global outbox, PROVIDERS, textOf */
(() => {
  const provider = PROVIDERS.find(({ hosts }) => hosts.includes(location.hostname));
  if (!provider || window !== window.top) return;

  const LOOK_MS = 300;
  // A sent message shows at once; this allows for a new chat being created first.
  const SHOW_MS = 10_000;
  // How much of a prompt is compared: enough to tell two apart, and no more than a page shows of a collapsed one.
  const KEY_LENGTH = 80;

  let composer = null;
  // A draft that the person may just have sent.
  let attempt = null;
  let turn = null;
  let timer = null;

  // A page shows a prompt with its own spacing and its Markdown rendered, so only letters and digits are compared.
  const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "") || text.replace(/\s/g, "");
  const keyOf = (text) => letters(text.replace(/^\s*(```.*|\d+[.)] )/gm, "")).slice(0, KEY_LENGTH);
  const holds = (element, key) => [letters(textOf(element)), keyOf(textOf(element))].some((all) => all.includes(key));
  const all = (selector) => [...document.querySelectorAll(selector)].filter((each) => !each.parentElement.closest(selector));
  const follows = (later, earlier) => earlier.compareDocumentPosition(later) & Node.DOCUMENT_POSITION_FOLLOWING;

  function begin(text, bubble, found = false) {
    attempt = null;
    turn = { id: crypto.randomUUID(), key: keyOf(text), bubble, text: "", busy: false };
    outbox.add({ kind: "prompted", provider: provider.name, turn: turn.id, text, found });
  }

  function noteAttempt(byKey) {
    const text = composer?.isConnected ? textOf(composer) : "";
    if (!text) return;
    look();
    attempt = { text, key: keyOf(text), composer, byKey, at: performance.now(), before: new Set(all(provider.prompt)) };
    setTimeout(look, SHOW_MS + LOOK_MS);
  }

  function confirmAttempt(last, hurried) {
    const { text, key } = attempt;
    const cleared = !attempt.composer.isConnected || textOf(attempt.composer) !== text;
    const late = performance.now() - attempt.at > SHOW_MS;
    if (cleared && last && !attempt.before.has(last) && holds(last, key)) {
      begin(text, last);
    } else if (late || hurried) {
      // The text has left the input box and is on the page, but not where our selectors expect a prompt.
      const drafted = attempt.composer.isConnected && holds(attempt.composer, key);
      const shown = cleared && !drafted && letters(document.body.innerText).includes(key);
      if (shown && (attempt.byKey || !last)) {
        begin(text, null);
        outbox.add({ kind: "unreadable", provider: provider.name });
      }
      if (shown || late) attempt = null;
    }
  }

  function followAnswer(prompts, busy) {
    const last = prompts.at(-1);
    // Pages sometimes redraw a message, such as when a new chat gets its URL. Adopt the new element if the prompt is
    // still being answered.
    if (!turn.bubble?.isConnected && last && (busy || turn.busy || !turn.text) && holds(last, turn.key)) turn.bubble = last;
    const at = prompts.indexOf(turn.bubble);
    if (at < 0 || !holds(turn.bubble, turn.key)) return;
    const next = prompts[at + 1];
    const parts = all(provider.answer).filter((each) => follows(each, turn.bubble) && !(next && follows(each, next)));
    const now = { text: parts.map(textOf).join("\n").trim(), busy: busy && !next };
    if (now.text === turn.text && now.busy === turn.busy) return;
    Object.assign(turn, now);
    outbox.add({ kind: "answering", turn: turn.id, ...now });
  }

  function look(hurried = false) {
    clearTimeout(timer);
    timer = null;
    const prompts = all(provider.prompt);
    const last = prompts.at(-1);
    const busy = document.querySelector(provider.busy) !== null;
    if (turn) followAnswer(prompts, busy);
    if (attempt) confirmAttempt(last, hurried);
    // Sent without the composer: a suggestion, a retry, or a link that carries the prompt.
    if (busy && last && last !== turn?.bubble && !attempt?.before.has(last)) begin(textOf(last), last, true);
    if (turn) followAnswer(prompts, busy);
  }

  function onEdit({ target }) {
    const field = target.closest?.('textarea, [contenteditable]:not([contenteditable="false"])');
    // Settings and feedback are written in dialogs.
    if (field && !field.closest('dialog, [role="dialog"]')) composer = field;
  }

  addEventListener("focusin", onEdit, true);
  addEventListener("input", onEdit, true);
  addEventListener(
    "keydown",
    (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      onEdit(event);
      if (composer?.contains(event.target)) noteAttempt(true);
    },
    true,
  );
  addEventListener("click", ({ target }) => target.closest?.('button, [role="button"]') && noteAttempt(false), true);

  new MutationObserver(() => {
    timer ??= setTimeout(look, LOOK_MS);
  }).observe(document, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["class", "aria-busy", "aria-label", "data-testid", "data-is-streaming"],
  });
  outbox.onGather(() => look(true));
})();
