// A chat page that draws its messages as the named layout does, and streams a set answer.
const { layout, code } = JSON.parse(document.getElementById("settings").textContent);
const asText = (text) => Object.assign(document.createElement("p"), { textContent: text }).innerHTML;
const lines = (text, draw) => asText(text).split("\n").map(draw).join("");

const LAYOUTS = {
  chatgpt: {
    prompt: (text) => `<div data-message-author-role="user"><div class="whitespace-pre-wrap">${asText(text)}</div></div>`,
    answer: (text) =>
      `<div data-message-author-role="assistant"><div class="markdown"><p>Try this:</p><pre><div>Python<button class="copy">Copy</button></div><div class="cm-editor"><div class="cm-content">${lines(text, (line) => `<span>${line}</span><br>`)}</div></div></pre></div></div>`,
    busy: '<button data-testid="stop-button">Stop</button>',
  },
  "chatgpt-turn-keys": {
    prompt: (text) => `<div data-user-message-bubble="true"><div>${asText(text)}</div><button>Show more</button></div>`,
    answer: (text) =>
      `<div data-markdown-text-style="assistant-message" data-markdown-text-tone="tertiary">Thinking</div><div data-markdown-text-style="assistant-message"><p>Try this:</p><div data-markdown-copy="code-block"><div data-markdown-copy="exclude">Python<button class="copy">Copy</button></div><div class="cm-content">${lines(text, (line) => `<div class="cm-line">${line || "<br>"}</div>`)}</div></div></div>`,
    busy: '<form><button aria-label="Stop">■</button></form>',
  },
  claude: {
    prompt: (text) => `<div data-testid="user-message"><p>${asText(text.replaceAll("`", ""))}</p></div>`,
    answer: (text) =>
      `<div class="font-claude-response"><div class="standard-markdown"><p>Try this:</p><button class="copy">Copy</button><pre><code class="language-python">${asText(text)}</code></pre></div></div>`,
    busy: '<div data-is-streaming="true"></div>',
  },
  gemini: {
    prompt: (text) =>
      `<user-query><span class="cdk-visually-hidden">You said</span>${lines(text, (line) => `<p class="query-text-line"> ${line} </p>`)}</user-query>`,
    answer: (text) =>
      `<model-response><model-thoughts><message-content>Thinking</message-content></model-thoughts><message-content><div class="markdown"><p>Try this:</p><code-block><div>Python<button class="copy">Copy</button></div><pre><code>${asText(text)}</code></pre></code-block></div></message-content></model-response>`,
    busy: '<button class="send-button stop">■</button>',
  },
  redesigned: {
    prompt: (text) => `<section class="x1">${asText(text)}</section>`,
    answer: (text) => `<section class="x2"><button class="copy">Copy</button><pre>${asText(text)}</pre></section>`,
    busy: "",
  },
};

const draw = LAYOUTS[layout];
document.body.insertAdjacentHTML(
  "beforeend",
  `<button id="older">An older chat</button><button id="suggestion">Suggest</button><button id="again">Retry</button>
  <main></main><div id="busy"></div><div contenteditable="true" style="white-space: pre-wrap; min-height: 2em"></div>
  <button id="send">Send</button>`,
);
const thread = document.querySelector("main");
const composer = document.querySelector("[contenteditable]");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const add = (markup) => Object.assign(thread.appendChild(document.createElement("div")), { innerHTML: markup });

function showOlderChat() {
  thread.replaceChildren();
  composer.replaceChildren();
  add(draw.prompt("A private question from last week"));
  add(draw.answer("a private answer"));
}

async function stream(message, text, asked) {
  document.body.dataset.answering = "";
  document.getElementById("busy").innerHTML = draw.busy;
  for (const share of [0.3, 0.6, 1]) {
    await pause(200);
    // A new chat gets its address, and is drawn anew.
    if (location.pathname === "/" && asked) {
      history.pushState(null, "", "/c/1");
      asked.replaceWith(asked.cloneNode(true));
    }
    message.innerHTML = draw.answer(text.slice(0, Math.ceil(text.length * share)));
    // A test can hold an answer half done.
    await window.held;
  }
  document.getElementById("busy").replaceChildren();
  delete document.body.dataset.answering;
}

function send(text) {
  composer.replaceChildren();
  const asked = add(draw.prompt(text));
  stream(add(""), code, asked);
}

showOlderChat();
composer.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey) return;
  event.preventDefault();
  send(composer.innerText);
});
addEventListener("click", ({ target }) => {
  if (target.id === "send") send(composer.innerText);
  if (target.id === "older") showOlderChat();
  if (target.id === "suggestion") send("Explain this step by step");
  if (target.id === "again") stream(thread.lastChild, "another answer");
  if (target.matches(".copy")) navigator.clipboard.writeText(code);
});
