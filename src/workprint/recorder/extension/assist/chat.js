// The AI panel, for VS Code and for the browser workspace alike. A host gives it:
//   fetch(path, init)               calls the gateway's /ai/v1/PATH with the session's token
//   context()                       {path, text, selection} of the file in the editor, or null
//   apply(code, responseId, whole)  edits that file; gives a sentence if it could not
//   record(type, payload)           adds an event to the editor's stream
//   saved, save(state)              keeps the chat over a reload
//   MarkdownIt                      the library
import { answerView, button, element } from "./answer.js";
import { ask, fetchOffer, Refused } from "./wire.js";

const INSTRUCTIONS = "You help a programmer in their editor. Be brief. Put code in fenced blocks that name the language.";
// About 15,000 tokens of file and as many of history, so that a long chat does not eat the session's budget.
const CONTEXT_CHARS = 60_000;
const HISTORY_CHARS = 60_000;
const NEAR_END_PX = 60;
const UNREACHABLE = "The server cannot be reached. Check your connection, and try again.";

const newThread = () => ({ thread: crypto.getRandomValues(new Uint32Array(3)).join("-"), turns: [] });

/** The file travels in the system message, so that a user message is the person's words and nothing else. */
function systemMessage(context) {
  if (!context) return INSTRUCTIONS;
  const part = (name, text) => `<${name}>\n${text.slice(0, CONTEXT_CHARS)}${text.length > CONTEXT_CHARS ? "\n[cut short]" : ""}\n</${name}>`;
  const selected = context.selection ? ["They have selected this part of it:", part("selection", context.selection)] : [];
  return [INSTRUCTIONS, `They have ${context.path} open:`, part("file", context.text), ...selected].join("\n\n");
}

function history(turns) {
  const messages = [];
  let size = 0;
  for (const { words, answer } of turns.filter((turn) => turn.answer.trim()).reverse()) {
    if (size > HISTORY_CHARS) break;
    size += words.length + answer.length;
    messages.unshift({ role: "user", content: words }, { role: "assistant", content: answer });
  }
  return messages;
}

class Chat {
  #host;
  #state;
  #models = [];
  #asking = null;
  #showAnswer;

  #log = element("div", { className: "turns", role: "log", ariaLabel: "Conversation", tabIndex: 0 });
  #notice = element("p", { className: "problem", role: "status" });
  #words = element("textarea", { rows: 3, placeholder: "Ask about your code", ariaLabel: "Your question" });
  #include = element("input", { type: "checkbox", checked: true });
  #included = element("span", {});
  #model = element("select", { ariaLabel: "Model" });
  #send = element("button", { className: "primary", textContent: "Send" });
  #form = element("form", { hidden: true }, this.#words, element("div", {}, element("label", {}, this.#include, this.#included), this.#send));
  #fresh = button("New chat", () => this.#restart(), { hidden: true });

  constructor(parent, host) {
    this.#host = host;
    this.#state = host.saved ?? newThread();
    this.#showAnswer = answerView(host, (sentence) => (this.#notice.textContent = sentence));
    const head = element("header", {}, element("h2", { textContent: "AI Assist" }), this.#model, this.#fresh);
    parent.replaceChildren(element("div", { className: "assist" }, head, this.#log, this.#notice, this.#form));
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      if (this.#asking) this.#asking.abort();
      else this.#submit();
    };
    this.#words.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      event.stopPropagation();
      if (!this.#asking) this.#submit();
    };
    this.#words.onfocus = () => this.refresh();
    this.#model.onchange = () => this.#keep({ model: this.#models[this.#model.selectedIndex].id });
    this.ready = this.#open();
  }

  /** Call it when the editor shows another file or selection. */
  async refresh() {
    const context = await this.#host.context();
    this.#include.parentElement.hidden = !context;
    if (!context) return null;
    this.#included.textContent = `Include ${context.path}${context.selection ? " and the selection" : ""}`;
    this.#notice.textContent = "";
    return context;
  }

  focus() {
    this.#words.focus();
  }

  async #open() {
    this.#model.hidden = true;
    this.#drawTurns("Connecting…");
    const { models, problem } = await fetchOffer(this.#host).catch(() => ({ models: [], problem: UNREACHABLE }));
    this.#models = models;
    this.#model.replaceChildren(...models.map(({ id }) => new Option(id, id, false, id === this.#state.model)));
    this.#model.hidden = this.#form.hidden = !models.length;
    this.#drawTurns(problem ? "" : undefined);
    if (problem) this.#log.append(this.#trouble(problem, "Check again", () => this.#open()));
    this.#log.scrollTop = this.#log.scrollHeight;
    await this.refresh();
  }

  #drawTurns(hint = "Ask a question, or ask for code. What you ask and what the AI answers are part of the session's record.") {
    this.#fresh.hidden = !this.#state.turns.length || !this.#models.length;
    this.#log.replaceChildren();
    for (const turn of this.#state.turns) this.#showAnswer(this.#drawTurn(turn), turn, true);
    if (!this.#state.turns.length && hint) this.#log.append(element("p", { className: "hint", textContent: hint }));
  }

  #drawTurn({ words }) {
    const answer = element("div", { className: "answer" });
    this.#log.append(element("p", { className: "words", textContent: words }), answer);
    return answer;
  }

  #trouble(sentence, label, action) {
    return element("div", { className: "trouble" }, element("p", { textContent: sentence }), button(label, action));
  }

  #restart() {
    this.#asking?.abort();
    this.#keep(newThread());
    this.#drawTurns();
    this.focus();
  }

  #keep(changes) {
    this.#host.save((this.#state = { ...this.#state, ...changes }));
  }

  #submit() {
    const words = this.#words.value.trim();
    if (!words) return;
    this.#words.value = "";
    this.#ask(words);
  }

  async #ask(words) {
    const { signal } = (this.#asking = new AbortController());
    const { thread, turns } = this.#state;
    const turn = { words, answer: "", responseId: null };
    const model = this.#models[this.#model.selectedIndex];
    for (const stale of this.#log.querySelectorAll(".hint, .trouble")) stale.remove();
    const view = this.#drawTurn(turn);
    this.#keep({ turns: [...turns, turn] });
    this.#showBusy(view, true);
    this.#log.scrollTop = this.#log.scrollHeight;

    let frame, problem;
    const draw = (isWhole) => {
      cancelAnimationFrame(frame);
      frame = undefined;
      const follows = this.#log.scrollHeight - this.#log.scrollTop - this.#log.clientHeight < NEAR_END_PX;
      this.#showAnswer(view, turn, isWhole);
      if (isWhole && problem) view.append(this.#trouble(problem, "Try again", () => this.#retry(turn)));
      if (follows) this.#log.scrollTop = this.#log.scrollHeight;
    };
    try {
      const system = systemMessage(this.#include.checked ? await this.refresh() : null);
      const messages = [...history(turns), { role: "user", content: words }];
      for await (const { id, text = "", cut } of ask(this.#host, { model, thread, system, messages, signal })) {
        turn.responseId ??= id;
        turn.answer += text;
        if (cut) problem = "The answer reached the model's limit of length. Ask it to go on.";
        frame ??= requestAnimationFrame(() => draw(false));
      }
      if (!turn.answer.trim()) problem = "The model gave an empty answer.";
    } catch (error) {
      problem = signal.aborted ? "Stopped." : error instanceof Refused ? error.message : UNREACHABLE;
      // A server that went down has not recorded this text, and code taken from it would seem to come from nowhere.
      if (problem === UNREACHABLE && turn.answer) {
        const shown = { provider: model.provider, response_id: turn.responseId, response_text: turn.answer };
        this.#host.record("ide.ai.response", { ...shown, partial: true });
      }
    }
    this.#asking = null;
    this.#showBusy(view, false);
    draw(true);
    this.#keep({});
  }

  #retry(turn) {
    this.#keep({ turns: this.#state.turns.filter((other) => other !== turn) });
    this.#drawTurns();
    this.#ask(turn.words);
  }

  #showBusy(view, busy) {
    view.ariaBusy = String(busy);
    this.#send.textContent = busy ? "Stop" : "Send";
    this.#fresh.hidden = !this.#state.turns.length;
    this.#notice.textContent = "";
  }
}

export const mountChat = (parent, host) => new Chat(parent, host);
