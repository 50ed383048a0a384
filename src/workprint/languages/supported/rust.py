"""How to read Rust code: its grammar, comments and literals."""

from workprint.languages.language import Language
from workprint.languages.plain import NESTING_BLOCK_COMMENT, Delimiter, line_comment, quoted

LANGUAGE = Language(
    name="rust",
    label="Rust",
    grammars={".rs": "tree_sitter_rust:language"},
    text_query="""
        [(line_comment) (block_comment)] @comment
        [(string_literal) (raw_string_literal) (char_literal)] @literal
    """,
    delimiters=(
        line_comment("//"),
        NESTING_BLOCK_COMMENT,
        Delimiter("literal", r'r(?P<hashes>#{0,255})"', r'[\s\S]*?"(?P=hashes)'),
        quoted('"', multiline=True),
        # Any other single quote starts a lifetime or a label.
        Delimiter("literal", r"'(?:\\.[^'\n]{0,8}|[^'\\\n]|[\ud800-\udfff]{2})'"),
    ),
    definitions_query="""
        (source_file (function_item name: (identifier) @name) @function)
        (function_item (visibility_modifier)) @exported
        ((attribute_item) . (function_item) @exported)
        (let_declaration pattern: (identifier) @name) @variable
        (if_expression condition: (boolean_literal "false") consequence: (_) @unreachable)
    """,
)
