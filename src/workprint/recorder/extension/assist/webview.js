// The chat's host inside VS Code. The webview has no network and no token: it asks panel.js for everything.
/* global acquireVsCodeApi */
import { MarkdownIt, mountChat, structuredPatch } from "./vendor/panel.js";

const editor = acquireVsCodeApi();
const listeners = new Map();
let lastId = 0;

function call(service, values, onPart) {
  return new Promise((resolve, reject) => {
    const id = ++lastId;
    listeners.set(id, (message) => {
      if (!message.done && !message.failure) return onPart(message);
      listeners.delete(id);
      if (message.done) resolve(message.value);
      else reject(new Error(message.failure));
    });
    editor.postMessage({ id, service, values });
  });
}

function fetchThroughEditor(route, { signal, ...init }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let stream;
    const body = new ReadableStream({ start: (controller) => (stream = controller) });
    const onPart = ({ head, text }) => (head ? resolve(new Response(body, head)) : stream.enqueue(new TextEncoder().encode(text)));
    call("fetch", [route, init], onPart).then(() => stream.close(), (error) => {
      stream.error(error);
      reject(error);
    });
    const request = lastId;
    signal?.addEventListener("abort", () => call("abort", [request]));
  });
}

let unsaved = null;
let saving = false;

/** Sends one state at a time, and then the newest, so that a fast answer does not flood the editor with copies. */
async function save(state) {
  unsaved = state;
  if (saving) return;
  saving = true;
  while (unsaved) {
    const next = unsaved;
    unsaved = null;
    // On a full disk the chat goes on, and the next change tries again.
    await call("save", [next]).catch(() => {});
  }
  saving = false;
}

let chat = null;
addEventListener("message", ({ data }) => (data.refresh ? chat?.refresh() : listeners.get(data.id)?.(data)));

const SERVICES = ["context", "files", "read", "insert", "replace", "show", "record"];
chat = mountChat(document.body, {
  ...Object.fromEntries(SERVICES.map((service) => [service, (...values) => call(service, values)])),
  MarkdownIt,
  structuredPatch,
  fetch: fetchThroughEditor,
  saved: await call("load", []),
  save,
});
const takeFocus = () => document.hasFocus() && document.activeElement === document.body && chat.focus();
addEventListener("focus", takeFocus);
chat.ready.then(takeFocus);
