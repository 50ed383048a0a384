"""How to read Java code: its grammar, comments and literals."""

from workprint.languages.language import Language
from workprint.languages.plain import C_COMMENTS, QUOTES, quoted

LANGUAGE = Language(
    name="java",
    label="Java",
    grammars={".java": "tree_sitter_java:language"},
    text_query="""
        [(line_comment) (block_comment)] @comment
        [(string_literal) (character_literal)] @literal
    """,
    delimiters=(*C_COMMENTS, quoted('"""', multiline=True), *QUOTES),
    definitions_query="""
        (method_declaration (modifiers "private") name: (identifier) @name) @function
        (method_declaration (modifiers [(annotation) (marker_annotation)])) @exported
        (local_variable_declaration type: (_) . (variable_declarator name: (identifier) @name) .) @variable
        (if_statement condition: (parenthesized_expression (false)) consequence: (_) @unreachable)
    """,
)
