"""What a file in supported/ says about its language."""

from collections.abc import Mapping
from dataclasses import dataclass

from workprint.languages.plain import Delimiter


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    # As task.toml and code fences spell it, and as pages show it.
    name: str
    label: str
    # For each file suffix, the function that gives its tree-sitter grammar. It is imported when first needed.
    grammars: Mapping[str, str]
    # Other names that code fences use, apart from the suffixes.
    aliases: tuple[str, ...] = ()
    # A tree-sitter query that captures each @comment and @literal, and any @code within a literal.
    # A file with a @misread capture is one that the grammar is known to get wrong, and is read by `delimiters`.
    text_query: str
    # The same comments and literals, for code that does not parse.
    delimiters: tuple[Delimiter, ...]
    # A query that captures each @function and @variable with its @name, and each @unreachable block.
    # A definition is also captured as @shared if other files can use it, and as @exported if it is meant for them.
    definitions_query: str = ""
