"""How to read Go code: its grammar, comments and literals."""

from workprint.languages.language import Language
from workprint.languages.plain import C_COMMENTS, QUOTES, quoted

LANGUAGE = Language(
    name="go",
    label="Go",
    grammars={".go": "tree_sitter_go:language"},
    aliases=("golang",),
    text_query="""
        (comment) @comment
        [(interpreted_string_literal) (raw_string_literal) (rune_literal)] @literal
    """,
    delimiters=(*C_COMMENTS, *QUOTES, quoted("`", multiline=True, escapes=False)),
    # The compiler refuses a local variable that is not used.
    definitions_query="""
        (function_declaration name: (identifier) @name (#not-match? @name "^[A-Z]")) @function @shared
        (source_file (var_declaration (var_spec name: (identifier) @name (#match? @name "^[a-z]")) @variable @shared))
        (if_statement condition: (false) consequence: (_) @unreachable)
    """,
)
