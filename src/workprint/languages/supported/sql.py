"""How to read SQL code: its grammar, comments and literals."""

from workprint.languages.language import Language
from workprint.languages.plain import BLOCK_COMMENT, Delimiter, line_comment, quoted

LANGUAGE = Language(
    name="sql",
    label="SQL",
    grammars={".sql": "tree_sitter_sql:language"},
    aliases=("postgresql", "postgres", "sqlite", "mysql"),
    # The grammar's literals include numbers and NULL.
    text_query=r"""
        [(comment) (marginalia)] @comment
        ((literal) @literal (#match? @literal "['\"$]"))
    """,
    delimiters=(
        line_comment("--"),
        BLOCK_COMMENT,
        quoted("'", multiline=True)._replace(opener=r"'(?<=\b[Ee]')"),
        Delimiter("literal", "'", r"(?:[^']|'')*+'"),
        quoted('"', escapes=False),
        # Dollar quotes hold text where a value is expected. Elsewhere they hold a function's code.
        Delimiter("literal", r"\$(?P<tag>\w{0,63})\$", r"[\s\S]*?\$(?P=tag)\$", after=r"[=(,|]|(?i:\bselect)"),
    ),
)
