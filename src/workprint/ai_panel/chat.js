// The AI panel, for VS Code and for the browser workspace alike. A host gives it:
//   fetch(path, init)                calls the gateway's /ai/v1/PATH with the session's token
//   context()                        {path, text, selection} of the file in the editor, or null if it is not recorded
//   files()                          {paths, renames}: the recorded files, and each [from, to] so far, oldest first
//   read(path)                       a recorded file's text, or null
//   insert(code, responseId)         edits the file in the editor at its selection; gives a sentence if it could not
//   replace(path, code, responseId)  replaces or creates a file; gives a sentence if it could not
//   show(path)                       puts a file in front, with the focus
//   record(type, payload)            adds an event to the editor's stream
//   saved, save(state)               keeps the chat over a reload; called for each key and each piece of an answer
//   MarkdownIt, structuredPatch      from the libraries markdown-it and diff
import { answerView, button, element, isRepeatClick } from "./answer.js";
import { checksum, previewReplacement } from "./replace.js";
import { ask, fetchOffer, Refused } from "./wire.js";

const INSTRUCTIONS =
  "You help a programmer in their editor. Be brief. Put code in fenced blocks that name the language. " +
  "If a block is a whole file, give the file's path after the language.";
// About 15,000 tokens of file and as many of history, so that a long chat does not use up the session's budget.
const MAX_CONTEXT_CHARS = 60_000;
const MAX_HISTORY_CHARS = 60_000;
const NEAR_END_PX = 60;
const UNREACHABLE = "The server cannot be reached. Check your connection, and try again.";
const INTERRUPTED = "The answer was cut short when this page was reloaded or closed.";

const newThread = () => ({ thread: crypto.getRandomValues(new Uint32Array(3)).join("-"), turns: [] });

/** An answer that was still arriving when the chat was last saved will get no more text. */
function restored({ turns, ...state }) {
  return { ...state, turns: turns.map((turn) => (turn.streaming ? { ...turn, streaming: false, problem: INTERRUPTED } : turn)) };
}

/** The file goes in the system message, so that the recorded prompt holds only what the candidate wrote. */
function systemMessage(context) {
  if (!context) return INSTRUCTIONS;
  const part = (name, text) => `<${name}>\n${text.slice(0, MAX_CONTEXT_CHARS)}${text.length > MAX_CONTEXT_CHARS ? "\n[cut short]" : ""}\n</${name}>`;
  const selected = context.selection ? ["They have selected this part of it:", part("selection", context.selection)] : [];
  return [INSTRUCTIONS, `They have ${context.path} open:`, part("file", context.text), ...selected].join("\n\n");
}

function history(turns) {
  const messages = [];
  let size = 0;
  for (const { words, answer } of turns.filter((turn) => turn.answer.trim()).reverse()) {
    if (size > MAX_HISTORY_CHARS) break;
    size += words.length + answer.length;
    messages.unshift({ role: "user", content: words }, { role: "assistant", content: answer });
  }
  return messages;
}

class Chat {
  #host;
  #state;
  #models = [];
  #request = null;
  #showAnswer;

  #log = element("div", { className: "turns", role: "log", ariaLabel: "Conversation", tabIndex: 0 });
  #notice = element("p", { className: "problem", role: "status" });
  #question = element("textarea", { rows: 3, placeholder: "Ask about your code", ariaLabel: "Your question" });
  #include = element("input", { type: "checkbox", checked: true });
  #includeLabel = element("span", {});
  #model = element("select", { ariaLabel: "Model" });
  #send = element("button", { className: "primary", textContent: "Send" });
  #form = element("form", { hidden: true }, this.#question, element("div", {}, element("label", {}, this.#include, this.#includeLabel), this.#send));
  #newChat = button("New chat", () => this.#restart(), { hidden: true });

  constructor(parent, host) {
    this.#host = host;
    this.#state = host.saved ? restored(host.saved) : newThread();
    this.#question.value = this.#state.draft ?? "";
    const panel = element("div", { className: "assist" });
    const say = (sentence) => void (this.#notice.textContent = sentence);
    this.#showAnswer = answerView({
      MarkdownIt: host.MarkdownIt,
      say,
      replace: (turn, code, name) => previewReplacement(panel, host, turn, code, name),
      async insert({ responseId }, code) {
        const refusal = await host.insert(code, responseId);
        say(refusal ?? "");
        return !refusal;
      },
    });
    const head = element("header", {}, element("h2", { textContent: "AI Assist" }), this.#model, this.#newChat);
    panel.append(head, this.#log, this.#notice, this.#form);
    parent.replaceChildren(panel);
    // Send turns into Stop, so a double click would stop the answer that it has just asked for.
    this.#send.onclick = (event) => void (isRepeatClick(event) && event.preventDefault());
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      if (this.#request) this.#request.abort();
      else this.#submit();
    };
    this.#question.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      event.stopPropagation();
      if (!this.#request) this.#submit();
    };
    this.#question.oninput = () => this.#updateState({ draft: this.#question.value });
    this.#question.onfocus = () => this.refresh();
    this.#model.onchange = () => this.#updateState({ model: this.#models[this.#model.selectedIndex].id });
    this.ready = this.#connect();
  }

  /** Call it when the editor shows another file or selection. */
  async refresh() {
    const context = await this.#host.context();
    this.#include.parentElement.hidden = !context;
    if (!context) return null;
    this.#includeLabel.textContent = `Include ${context.path}${context.selection ? " and the selection" : ""}`;
    this.#notice.textContent = "";
    return context;
  }

  focus() {
    this.#question.focus();
  }

  async #connect() {
    this.#model.hidden = true;
    this.#drawTurns("Connecting…");
    const { models, problem } = await fetchOffer(this.#host).catch(() => ({ models: [], problem: UNREACHABLE }));
    this.#models = models;
    this.#model.replaceChildren(...models.map(({ id }) => new Option(id, id, false, id === this.#state.model)));
    this.#model.hidden = this.#form.hidden = !models.length;
    this.#drawTurns(problem ? "" : undefined);
    if (problem) this.#log.append(this.#errorBox(problem, button("Check again", () => this.#connect())));
    this.#log.scrollTop = this.#log.scrollHeight;
    await this.refresh();
  }

  #drawTurns(hint = "Ask a question, or ask for code. What you ask and what the AI answers are part of the session's record.") {
    this.#newChat.hidden = !this.#state.turns.length || !this.#models.length;
    this.#log.replaceChildren();
    for (const turn of this.#state.turns) this.#drawAnswer(this.#drawTurn(turn), turn);
    if (!this.#state.turns.length && hint) this.#log.append(element("p", { className: "hint", textContent: hint }));
  }

  #drawTurn({ words }) {
    const answer = element("div", { className: "answer" });
    this.#log.append(element("p", { className: "words", textContent: words }), answer);
    return answer;
  }

  #drawAnswer(view, turn) {
    view.ariaBusy = String(Boolean(turn.streaming));
    this.#showAnswer(view, turn);
    if (!turn.problem) return;
    const canRetry = turn === this.#state.turns.at(-1) && this.#models.length > 0;
    view.append(this.#errorBox(turn.problem, ...(canRetry ? [button("Try again", () => this.#retry(turn))] : [])));
  }

  #errorBox(sentence, ...buttons) {
    return element("div", { className: "error-box" }, element("p", { textContent: sentence }), ...buttons);
  }

  #restart() {
    this.#request?.abort();
    this.#updateState(newThread());
    this.#drawTurns();
    this.focus();
  }

  #updateState(changes) {
    this.#host.save((this.#state = { ...this.#state, ...changes }));
  }

  #submit() {
    const words = this.#question.value.trim();
    if (!words) return;
    this.#question.value = "";
    this.#updateState({ draft: "" });
    this.#ask(words);
  }

  async #ask(words) {
    const { signal } = (this.#request = new AbortController());
    const { thread, turns } = this.#state;
    const turn = { words, answer: "", responseId: null, streaming: true };
    const model = this.#models[this.#model.selectedIndex];
    for (const stale of this.#log.querySelectorAll(".hint, .error-box button")) stale.remove();
    const view = this.#drawTurn(turn);
    this.#updateState({ turns: [...turns, turn] });
    this.#drawAnswer(view, turn);
    this.#showBusy(true);
    this.#log.scrollTop = this.#log.scrollHeight;

    let frame;
    const draw = () => {
      cancelAnimationFrame(frame);
      frame = undefined;
      const follows = this.#log.scrollHeight - this.#log.scrollTop - this.#log.clientHeight < NEAR_END_PX;
      this.#drawAnswer(view, turn);
      if (follows) this.#log.scrollTop = this.#log.scrollHeight;
    };
    try {
      const context = await this.refresh();
      Object.assign(turn, await this.#subject(context, turns.at(-1)));
      const system = systemMessage(this.#include.checked ? context : null);
      const messages = [...history(turns), { role: "user", content: words }];
      for await (const { id, text = "", cut } of ask(this.#host, { model, thread, system, messages, signal })) {
        turn.responseId ??= id;
        turn.answer += text;
        if (cut) turn.problem = "The answer reached its limit of length. Ask the AI to go on.";
        this.#updateState({});
        frame ??= requestAnimationFrame(draw);
      }
      if (!turn.answer.trim()) turn.problem = "The AI gave an empty answer.";
    } catch (error) {
      const cause = error instanceof Refused ? error.message : UNREACHABLE;
      turn.problem = signal.aborted ? "Stopped." : turn.answer ? `The answer was cut short. ${cause}` : cause;
      // A server that went down has not recorded this answer, so code taken from it would be flagged as from outside.
      if (!signal.aborted && cause === UNREACHABLE && turn.answer) {
        const shown = { provider: model.provider, response_id: turn.responseId, response_text: turn.answer };
        this.#host.record("ide.ai.response", { ...shown, partial: true });
      }
    }
    turn.streaming = false;
    this.#request = null;
    this.#showBusy(false);
    draw();
    this.#updateState({});
  }

  /** The file that a question is about. One that sends no file follows on from the question before it. */
  async #subject(context, previous) {
    if (previous?.about && !(context && this.#include.checked)) return { about: previous.about, renameCount: previous.renameCount };
    const { renames } = await this.#host.files();
    return { about: context && { path: context.path, checksum: checksum(context.text) }, renameCount: renames.length };
  }

  #retry(turn) {
    this.#updateState({ turns: this.#state.turns.filter((other) => other !== turn) });
    this.#drawTurns();
    this.#ask(turn.words);
  }

  #showBusy(busy) {
    this.#send.textContent = busy ? "Stop" : "Send";
    this.#newChat.hidden = !this.#state.turns.length;
    this.#notice.textContent = "";
  }
}

export const mountChat = (parent, host) => new Chat(parent, host);
