// The replay's code viewer.
import {
  classHighlighter, EditorState, EditorView, languageSupport, lineNumbers, syntaxHighlighting,
} from "/static/vendor/viewer.js";
import { theme } from "./code-theme.js";
import { describe, shade, shading, shadingExtension } from "./shading.js";

const LABEL = "The code. Up and down choose a line, and Enter shows where it came from.";

/** The read-only view of the file being replayed. `onPick` receives the number of a line that the reader picks. */
export class CodeView {
  #player;
  #onPick;
  #view;
  #path = null;
  #text = "";
  #spoken = document.getElementById("spoken");

  constructor(player, onPick) {
    this.#player = player;
    this.#onPick = onPick;
    // In a shadow root, because otherwise CodeMirror adds a style element, which the content security policy forbids.
    const root = document.getElementById("code").attachShadow({ mode: "open" });
    this.#view = new EditorView({ parent: root, root });
    this.#view.dom.addEventListener("click", (event) => this.#clicked(event));
    this.#view.dom.addEventListener("keydown", (event) => this.#pressed(event));
    player.watch((change) => this.#draw(change));
  }

  focus() {
    this.#view.contentDOM.focus({ preventScroll: true });
  }

  choose(line) {
    const { doc } = this.#view.state;
    line = Math.min(Math.max(line, 1), doc.lines);
    this.#view.dispatch({ effects: [shade.of({ line }), EditorView.scrollIntoView(doc.line(line).from)] });
    return line;
  }

  get chosen() {
    return this.#view.state.field(shading).line;
  }

  #draw({ edited, follow, loaded }) {
    const { path, replay } = this.#player;
    const opened = path !== this.#path;
    document.getElementById("file-name").textContent = path ?? "Code";
    document.getElementById("no-code").hidden = path !== null;
    document.getElementById("code").hidden = path === null;
    this.#path = path;
    if (path === null || !(opened || edited || follow)) return;

    const { text, origins } = replay.buffers.get(path).read();
    if (opened) this.#view.setState(this.#state(path, text));
    const edit = follow && replay.latest?.path === path && replay.latest.from >= 0 ? replay.latest : null;
    const effects = [shade.of({ origins, edit, ...(loaded && !follow ? {} : { line: null }) })];
    if (edit) effects.push(EditorView.scrollIntoView(edit.from));
    this.#view.dispatch({ changes: opened ? [] : difference(this.#text, text), effects });
    this.#text = text;
  }

  #state(path, doc) {
    const extensions = [
      // Offsets count a carriage return, so it must stay in the text.
      EditorState.lineSeparator.of("\n"),
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      EditorView.contentAttributes.of({ tabindex: "0", "aria-label": LABEL }),
      EditorView.lineWrapping,
      EditorView.scrollHandler.of(scrollEditorOnly),
      lineNumbers(),
      shadingExtension(this.#player.recording.tags),
      languageSupport(path),
      syntaxHighlighting(classHighlighter),
      theme,
    ];
    return EditorState.create({ doc, extensions });
  }

  #clicked({ clientY, target }) {
    const view = this.#view;
    const selecting = String(view.root.getSelection?.() ?? getSelection());
    if (selecting || target === view.scrollDOM) return;
    const { from } = view.lineBlockAtHeight(clientY - view.documentTop);
    this.#onPick(this.choose(view.state.doc.lineAt(from).number));
  }

  #pressed(event) {
    const by = { ArrowUp: -1, ArrowDown: 1, PageUp: -20, PageDown: 20 }[event.key];
    if (!by && event.key !== "Enter") return;
    event.preventDefault();
    const { state, scrollDOM } = this.#view;
    const top = state.doc.lineAt(this.#view.lineBlockAtHeight(scrollDOM.scrollTop).from).number;
    const line = this.choose(this.chosen ? this.chosen + (by ?? 0) : top);
    if (by) this.#spoken.textContent = `${line}, ${describe(state, line, this.#player.recording.tags)}: ${state.doc.line(line).text}`;
    else this.#onPick(line);
  }
}

/** Scrolls the code, and not the page around it as CodeMirror would. */
function scrollEditorOnly(view, range) {
  const { top } = view.lineBlockAt(range.head);
  const { scrollTop, clientHeight } = view.scrollDOM;
  if (top < scrollTop || top > scrollTop + clientHeight * 0.8) view.scrollDOM.scrollTop = top - clientHeight * 0.3;
  return true;
}

/** The one change that turns `before` into `after`. Unlike a full replacement, it keeps the scroll position. */
function difference(before, after) {
  const most = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < most && before[head] === after[head]) head++;
  while (tail < most - head && before[before.length - 1 - tail] === after[after.length - 1 - tail]) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
