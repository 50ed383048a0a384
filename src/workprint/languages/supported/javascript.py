from workprint.languages.language import Language
from workprint.languages.plain import QUOTES, UNATTACHED_BLOCK_COMMENT, Delimiter, line_comment

# A slash opens a regular expression only where a value is expected. Elsewhere it divides, or closes a JSX tag.
_REGEX = Delimiter(
    "literal",
    r"/(?![*/>])(?:\\.|\[(?:\\.|[^\]\\\n]){0,200}+\]|[^/\\\[\n]){1,300}+/",
    after=r"^|[-=(,:;!&|?{\[+*%~^]|=>|\b(?:return|typeof|case|yield|await)",
)
# Its `${…}` may hold templates of their own.
_TEMPLATE = Delimiter("literal", "`", r"(?:\\[\s\S]|\$\{(?:[^`{}]|`[^`]*+`|\{[^{}]*+\})*+\}|[^`\\])*+`")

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
)
