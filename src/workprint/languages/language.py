"""The fields with which each file in supported/ describes its language."""

from collections.abc import Mapping
from dataclasses import dataclass

from workprint.languages.plain import Delimiter


@dataclass(frozen=True)
class Caller:
    """The program that runs a hidden test's `code` in the sandbox, and gives it the function `answer(value)`.

    `answer` writes the value as JSON to descriptor 3, and ends the program. Every caller converts alike:

    - NaN and the infinities are the strings "NaN", "Infinity" and "-Infinity", never null.
    - A set is a sorted list. Any other collection is a list or an object.
    - A value that has a natural text as well, such as a Decimal or a date, is `{"$value": 12.5, "$text": "12.50"}`, so
      that a test may expect either.
    """

    command: list[str]
    # Goes before the test's code, on the command's standard input.
    prelude: str = ""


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
    # Without one, a hidden test can only be a `command`.
    caller: Caller | None = None
