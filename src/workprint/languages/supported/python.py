from workprint.languages.language import Language
from workprint.languages.plain import QUOTES, TRIPLE_QUOTES, docstring, line_comment

LANGUAGE = Language(
    name="python",
    label="Python",
    grammars=dict.fromkeys([".py", ".pyi"], "tree_sitter_python:language"),
    aliases=("python3",),
    text_query=r"""
        (comment) @comment
        (expression_statement . (string (string_start) @quote (#match? @quote "^[rRuU]?[\"']{3}")) @comment .)
        (string) @literal
        (interpolation) @code
    """,
    delimiters=(line_comment("#"), docstring('"""'), docstring("'''"), *TRIPLE_QUOTES, *QUOTES),
    definitions_query="""
        (module (function_definition name: (identifier) @name) @function @shared)
        (expression_statement (assignment left: (identifier) @name right: (_)) @variable)
        (module (expression_statement (assignment) @shared))
        (class_definition body: (block (expression_statement (assignment) @exported)))
        (if_statement condition: (_) @never (#match? @never "^[(]?(False|0)[)]?$") !alternative) @unreachable
        (while_statement condition: (_) @never (#match? @never "^[(]?(False|0)[)]?$") !alternative) @unreachable
        (if_statement condition: (false) consequence: (_) @unreachable alternative: (_))
    """,
)
