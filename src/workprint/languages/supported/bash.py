"""How to read Bash code: its grammar, comments and literals."""

from workprint.languages.language import Language
from workprint.languages.plain import Delimiter, line_comment, quoted

LANGUAGE = Language(
    name="bash",
    label="Bash",
    grammars=dict.fromkeys([".sh", ".bash"], "tree_sitter_bash:language"),
    text_query="""
        (comment) @comment
        [(string) (raw_string) (ansi_c_string) (heredoc_body)] @literal
        [(command_substitution) (expansion) (simple_expansion)] @code
    """,
    delimiters=(
        line_comment(r"#(?<![^\s;]#)"),
        Delimiter("literal", r"""<<(?<!<<<)-? ?['"]?(?P<end>[A-Za-z_]\w*+)""", r"[\s\S]*?\n\t*(?P=end)(?=\r?\n|\Z)"),
        quoted('"', multiline=True)._replace(opener=r'"(?<!\\")'),
        quoted("'", multiline=True, escapes=False)._replace(opener=r"'(?<!\\')"),
    ),
)
