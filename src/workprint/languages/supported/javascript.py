"""How to read JavaScript code: its grammar, comments and literals."""

from workprint.languages.language import Caller, Language
from workprint.languages.plain import QUOTES, UNATTACHED_BLOCK_COMMENT, Delimiter, line_comment

# A slash opens a regular expression only where a value is expected. Elsewhere it divides, or closes a JSX tag.
_REGEX = Delimiter(
    "literal",
    r"/(?![*/>])(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}+\]|[^/\\\[\n]){1,300}+/",
    after=r"^|[-=(,:;!&|?{\[+*%~^]|=>|\b(?:return|typeof|case|yield|await)",
)
# Its `${…}` may hold templates of their own.
_TEMPLATE = Delimiter("literal", "`", r"(?:\\[\s\S]|\$\{(?:[^`{}]|`[^`]*+`|\{[^{}]*+\})*+\}|[^`\\])*+`")

# It writes JSON itself, because JSON.stringify turns NaN into null and a Map into {}, and refuses a BigInt.
_CALLER = """
const require = (await import("node:module")).createRequire(process.cwd() + "/");
const answer = (result) => {
  const text = (value) => JSON.stringify(String(value));
  const list = (items) => `[${Array.from(items, encode)}]`;
  const isData = ([, item]) => item !== undefined && typeof item !== "function";
  const object = (entries) => `{${entries.filter(isData).map(([key, item]) => `${text(key)}:${encode(item)}`)}}`;
  const encode = (value) => {
    if (value === null || value === undefined) return "null";
    if (typeof value === "bigint") return `{"$value":${value},"$text":${text(value)}}`;
    if (typeof value === "boolean" || Number.isFinite(value)) return JSON.stringify(value);
    if (typeof value !== "object" || value instanceof Promise) return text(value);
    if (value instanceof Date) return text(value.toJSON() ?? value);
    if (typeof value.toJSON === "function") return encode(value.toJSON());
    if (value instanceof Map) return object([...value]);
    if (value instanceof Set) return list([...value].sort((a, b) => (a < b ? -1 : a > b ? 1 : 0)));
    return Symbol.iterator in value ? list(value) : object(Object.entries(value));
  };
  require("node:fs").writeFileSync(3, encode(result));
  process.exit(0);
};
"""

LANGUAGE = Language(
    name="javascript",
    label="JavaScript",
    grammars=dict.fromkeys([".js", ".mjs", ".cjs", ".jsx"], "tree_sitter_javascript:language"),
    aliases=("node",),
    text_query="""
        (comment) @comment
        [(string) (template_string) (regex) (jsx_text)] @literal
        (template_substitution) @code
    """,
    delimiters=(line_comment("//"), UNATTACHED_BLOCK_COMMENT, *QUOTES, _TEMPLATE, _REGEX),
    definitions_query="""
        (program (function_declaration name: (identifier) @name) @function)
        (lexical_declaration . (variable_declarator name: (identifier) @name value: (_)) .) @variable
        (variable_declaration . (variable_declarator name: (identifier) @name value: (_)) .) @variable
        (expression_statement (assignment_expression left: (identifier) @name)) @variable
        (export_statement declaration: (_) @exported)
        (if_statement condition: (_) @never (#match? @never "^[(](false|0)[)]$") consequence: (_) @unreachable)
        (while_statement condition: (_) @never (#match? @never "^[(](false|0)[)]$")) @unreachable
    """,
    # On one line, so that an error names the line that it has in the test.
    caller=Caller(["node", "--input-type=module"], " ".join(_CALLER.split())),
)
