// The code sits in a shadow root, which the page's style sheets do not reach. Their colour tokens do.
import { EditorView } from "/static/vendor/viewer.js";
import { ORIGINS } from "./replay-state.js";

const byOrigin = ORIGINS.slice(1).flatMap((origin) => [
  [`.from-${origin}`, { background: `var(--${origin}-wash)`, padding: "2px 0" }],
  [`.tag-${origin}`, { color: `var(--${origin})`, boxShadow: `inset -3px 0 var(--${origin})` }],
]);

export const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--code-size)" },
  "&.cm-focused": { outline: "none" },
  "&:has(.cm-content:focus-visible)::after": {
    content: '""', position: "absolute", inset: 0, zIndex: 300, border: "2px solid var(--accent)", pointerEvents: "none",
  },
  ".cm-scroller": { fontFamily: "var(--mono)", fontVariantLigatures: "none", lineHeight: "1.65" },
  ".cm-content": { padding: "0.5rem 0", cursor: "pointer" },
  ".cm-line": { margin: "0 2px", padding: "0 0.75rem 0 calc(0.5rem + 6ch)", textIndent: "-6ch" },
  ".cm-line:hover": { outline: "1px solid var(--line-strong)", outlineOffset: "-1px" },
  ".cm-line.edited": { background: "var(--sunken)" },
  ".cm-line.chosen": { outline: "2px solid var(--accent)", outlineOffset: "-1px", borderRadius: "2px" },
  ".cm-line:has(.from-ai, .from-external) .from-typed": { textDecoration: "underline 2px var(--typed)", textUnderlineOffset: "3px" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--muted)", cursor: "pointer" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "2.6em", padding: "0 0.2em 0 0.5em" },
  ".tags": { minWidth: "var(--tag-width)" },
  ".tag": { padding: "0.2em 0.8em 0 0.3em", font: "550 0.82em/1.65 var(--sans)", textAlign: "right" },
  ".tok-keyword": { color: "var(--accent)" },
  ".tok-definition": { fontWeight: "650" },
  ".tok-string, .tok-string2": { color: "var(--good)" },
  ".tok-number, .tok-bool, .tok-atom": { color: "var(--warn)" },
  ".tok-comment": { color: "var(--muted)" },
  ...Object.fromEntries(byOrigin),
});
