// What the replay needs of CodeMirror.
import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import { StreamLanguage } from "@codemirror/language";
import { cpp, csharp, java, kotlin } from "@codemirror/legacy-modes/mode/clike";
import { go } from "@codemirror/legacy-modes/mode/go";
import { ruby } from "@codemirror/legacy-modes/mode/ruby";
import { rust } from "@codemirror/legacy-modes/mode/rust";
import { shell } from "@codemirror/legacy-modes/mode/shell";

export { syntaxHighlighting } from "@codemirror/language";
export { EditorState, StateEffect, StateField } from "@codemirror/state";
export { Decoration, EditorView, GutterMarker, gutter, lineNumbers, ViewPlugin } from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";

const MODES = { c: cpp, cc: cpp, cpp, h: cpp, hpp: cpp, cs: csharp, java, kt: kotlin, go, rb: ruby, rs: rust, sh: shell };

export function languageFor(path) {
  const suffix = path.split(".").pop().toLowerCase();
  if (/^pyi?$/.test(suffix)) return python().language;
  if (/^[cm]?[jt]sx?$|^json$/.test(suffix)) {
    return javascript({ jsx: suffix.endsWith("x"), typescript: suffix.includes("t") }).language;
  }
  return Object.hasOwn(MODES, suffix) ? StreamLanguage.define(MODES[suffix]) : [];
}
