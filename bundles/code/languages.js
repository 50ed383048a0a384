// Highlighting and indentation by file name, for the browser workspace and the reviewer's code view.
import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import { indentUnit, StreamLanguage } from "@codemirror/language";
import { Compartment } from "@codemirror/state";
import { ViewPlugin } from "@codemirror/view";

const TWO = "  ";
const FOUR = "    ";
const TAB = "\t";

const mode = (name) => (module) => StreamLanguage.define(module[name]);
const isJsx = (path) => path.endsWith("x");

// The id is VS Code's. Each import() is a file of its own, fetched when a file in that language is first shown.
const LANGUAGES = [
  [/\.pyi?$/i, "python", FOUR, () => python()],
  [/\.[cm]?jsx?$/i, "javascript", TWO, () => javascript({ jsx: true })],
  [/\.[cm]?tsx?$/i, "typescript", TWO, (path) => javascript({ typescript: true, jsx: isJsx(path) })],
  [/\.json$/i, "json", TWO, () => javascript()],
  [/\.go$/i, "go", TAB, () => import("@codemirror/lang-go").then(({ go }) => go())],
  [/\.java$/i, "java", FOUR, () => import("@codemirror/lang-java").then(({ java }) => java())],
  [/\.rs$/i, "rust", FOUR, () => import("@codemirror/lang-rust").then(({ rust }) => rust())],
  [/\.(cc?|[ch]pp|[ch]xx|hh?)$/i, "cpp", FOUR, () => import("@codemirror/lang-cpp").then(({ cpp }) => cpp())],
  [/\.sql$/i, "sql", FOUR, () => import("@codemirror/lang-sql").then(({ sql, PostgreSQL }) => sql({ dialect: PostgreSQL }))],
  [/\.cs$/i, "csharp", FOUR, () => import("@codemirror/legacy-modes/mode/clike").then(mode("csharp"))],
  [/\.kt$/i, "kotlin", FOUR, () => import("@codemirror/legacy-modes/mode/clike").then(mode("kotlin"))],
  [/\.rb$/i, "ruby", TWO, () => import("@codemirror/legacy-modes/mode/ruby").then(mode("ruby"))],
  [/\.sh$/i, "shellscript", TWO, () => import("@codemirror/legacy-modes/mode/shell").then(mode("shell"))],
  [/(^|\/)makefile$|\.mk$/i, "makefile", TAB, () => []],
  [/\.md$/i, "markdown", TWO, () => []],
  [/^/, "plaintext", TWO, () => []],
];

const languageOf = (path) => LANGUAGES.find(([pattern]) => pattern.test(path));

export const languageId = (path) => languageOf(path)[1];

/** The editor extension for a file. The file can be read and edited while its grammar is on its way. */
export function languageSupport(path) {
  const [, , indent, load] = languageOf(path);
  const support = load(path);
  return [indentUnit.of(indent), support instanceof Promise ? whenLoaded(support) : support];
}

function whenLoaded(loading) {
  const slot = new Compartment();
  // With the network down, the file stays plain text.
  const loaded = loading.catch(() => []);
  // A view makes its plugins afresh each time that it is given a file's state, so a file shown later is filled then.
  const filler = ViewPlugin.define((view) => {
    loaded.then((support) => {
      const current = slot.get(view.state);
      if (current && current !== support) view.dispatch({ effects: slot.reconfigure(support) });
    });
    return {};
  });
  return [slot.of([]), filler];
}
