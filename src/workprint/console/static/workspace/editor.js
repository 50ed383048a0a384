// Sets up the CodeMirror editor, and turns its transactions into the change events that are recorded.
import * as cm from "/static/vendor/workspace.js";
import { say } from "/static/js/say.js";

// Well above any source file, and small enough to record whole.
const MAX_FILE_CHARS = 500_000;

/** Marks a transaction as taken from the AI response with this id. */
export const fromResponse = cm.Annotation.define();

/** Marks a transaction that puts the starter's text back. */
export const fromStarter = cm.Annotation.define();

// The change_source for each of CodeMirror's user events. Any other is typing: input methods, dead keys, auto-closing.
const SOURCES = {
  "input.paste": "paste",
  "input.drop": "paste",
  "input.complete": "completion",
  "input.copyline": "command",
  "input.replace": "command",
  move: "command",
  undo: "undo",
  redo: "redo",
};

export const { languageId } = cm;

/** The payload of ide.document.changed. Each offset is into the text as the changes before it left it. */
function changeOf(transaction) {
  const changes = [];
  const { doc } = transaction.startState;
  transaction.changes.iterChanges((from, to, offset, _, text) => {
    // An input method may change half of an emoji's surrogate pair. Half is not valid text, so the change is widened.
    const head = doc.sliceString(from - 1, from).replace(/[^\ud800-\udbff]/, "");
    const tail = doc.sliceString(to, to + 1).replace(/[^\udc00-\udfff]/, "");
    changes.push({ offset: offset - head.length, deleted: head.length + to - from + tail.length, text: head + text + tail });
  });
  const responseId = transaction.annotation(fromResponse);
  if (responseId !== undefined) return { changes, change_source: "ai_accept", response_id: responseId };
  const known = Object.keys(SOURCES).find((name) => transaction.isUserEvent(name));
  return { changes, change_source: SOURCES[known] ?? "typing" };
}

/** With nothing selected, CodeMirror copies the line. */
function copiedText({ selection, doc }) {
  const chosen = selection.ranges.filter((range) => !range.empty);
  const ranges = chosen.length ? chosen : selection.ranges.map((range) => doc.lineAt(range.head));
  return ranges.map(({ from, to }) => doc.sliceString(from, to)).join("\n");
}

export const TOO_LONG = `A file can hold ${MAX_FILE_CHARS.toLocaleString()} characters, so that was not added.`;

const withinLimit = cm.EditorState.changeFilter.of((transaction) => {
  const { newLength, length } = transaction.changes;
  const fits = newLength <= Math.max(MAX_FILE_CHARS, length) || Boolean(transaction.annotation(fromStarter));
  if (!fits) say(TOO_LONG);
  return fits;
});

export function newState(path, text, { changed, restored, selected, copied, readOnly = false }) {
  const onCopy = (_, view) => void copied(copiedText(view.state));
  return cm.EditorState.create({
    doc: text,
    extensions: [
      cm.languageSupport(path),
      // A carriage return stays a character of its line, so that the text and its offsets are exactly the file's.
      text.includes("\r") ? cm.EditorState.lineSeparator.of("\n") : [],
      cm.lineNumbers(),
      cm.EditorView.lineWrapping,
      cm.history(),
      cm.drawSelection(),
      cm.highlightActiveLine(),
      cm.bracketMatching(),
      cm.closeBrackets(),
      cm.indentOnInput(),
      cm.autocompletion(),
      cm.search({ top: true }),
      cm.syntaxHighlighting(cm.classHighlighter),
      cm.EditorState.allowMultipleSelections.of(true),
      withinLimit,
      cm.EditorState.readOnly.of(readOnly),
      cm.keymap.of([
        { key: "Tab", run: cm.acceptCompletion },
        ...cm.closeBracketsKeymap,
        // Ctrl+Enter runs the tests.
        ...cm.defaultKeymap.filter(({ key }) => key !== "Mod-Enter"),
        ...cm.searchKeymap,
        ...cm.historyKeymap,
        cm.indentWithTab,
      ]),
      cm.EditorView.contentAttributes.of({ "aria-label": `Code of ${path}`, tabindex: "0" }),
      cm.EditorView.domEventHandlers({ copy: onCopy, cut: onCopy }),
      cm.EditorView.updateListener.of(({ transactions, selectionSet }) => {
        for (const each of transactions.filter(({ docChanged }) => docChanged)) {
          if (each.annotation(fromStarter)) restored(each.newDoc.toString());
          else changed(changeOf(each), each.newDoc.toString());
        }
        if (selectionSet) selected();
      }),
    ],
  });
}

/** Mounts the editor in a shadow root, where CodeMirror's styles need no exception to the content security policy. */
export function mountEditor(host) {
  const root = host.attachShadow({ mode: "open" });
  root.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href: "/static/workspace/editor.css" }));
  return new cm.EditorView({ parent: root, root });
}
