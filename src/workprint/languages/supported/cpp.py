"""How to read C and C++ code: its grammar, comments and literals."""

from workprint.languages.language import Language
from workprint.languages.plain import C_COMMENTS, Delimiter, quoted

LANGUAGE = Language(
    name="cpp",
    label="C++",
    grammars=dict.fromkeys([".cpp", ".cc", ".cxx", ".hpp", ".hh", ".h", ".c"], "tree_sitter_cpp:language"),
    aliases=("c++",),
    # The grammar does not look into a macro's value, so it finds a comment in `#define FILES "data/*.json"`.
    text_query=r"""
        (comment) @comment
        [(string_literal) (raw_string_literal) (char_literal)] @literal
        ((preproc_arg) @misread (#match? @misread "[\"'/]"))
    """,
    delimiters=(
        *C_COMMENTS,
        Delimiter("literal", r'R"(?P<tag>[^\s()\\]{0,16})\(', r'[\s\S]*?\)(?P=tag)"'),
        quoted('"'),
        # After a digit, a single quote separates thousands.
        quoted("'")._replace(after=r"^|\W|\b[A-Za-z_]\w*"),
    ),
    # An unused object, such as a lock guard, may be there for its destructor. So only plain values are variables.
    definitions_query="""
        (translation_unit
            (function_definition declarator: (function_declarator declarator: (identifier) @name)) @function @shared)
        (compound_statement
            (declaration type: (primitive_type) . (init_declarator declarator: (identifier) @name) .) @variable)
        (if_statement condition: (_) @never (#match? @never "^[(](false|0)[)]$") consequence: (_) @unreachable)
        (while_statement condition: (_) @never (#match? @never "^[(](false|0)[)]$")) @unreachable
    """,
)
