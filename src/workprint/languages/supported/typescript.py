"""How to read TypeScript code: its grammar, comments and literals."""

from workprint.languages.language import Language
from workprint.languages.supported.javascript import LANGUAGE as JAVASCRIPT

LANGUAGE = Language(
    name="typescript",
    label="TypeScript",
    grammars={
        **dict.fromkeys([".ts", ".mts", ".cts"], "tree_sitter_typescript:language_typescript"),
        ".tsx": "tree_sitter_typescript:language_tsx",
    },
    text_query=JAVASCRIPT.text_query + "(template_literal_type) @literal (template_type) @code",
    delimiters=JAVASCRIPT.delimiters,
    definitions_query=JAVASCRIPT.definitions_query,
)
