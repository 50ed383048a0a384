// What the replay needs of CodeMirror.
export { syntaxHighlighting } from "@codemirror/language";
export { EditorState, StateEffect, StateField } from "@codemirror/state";
export { Decoration, EditorView, GutterMarker, gutter, lineNumbers, ViewPlugin } from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";
export { languageSupport } from "./code/languages.js";
