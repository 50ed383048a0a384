"""Renders the Markdown of task statements and AI answers as safe HTML."""

import functools
import re
from typing import TYPE_CHECKING

from markupsafe import Markup

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@functools.cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # This preset escapes HTML. An address stays on show as text, so nothing is fetched and no link can mislead.
    # A table's alignment would need a style attribute, which the content security policy forbids.
    return MarkdownIt("js-default").disable(["image", "link", "autolink", "reference", "table"])


def markdown(text: str) -> Markup:
    """Renders Markdown. All headings become <h4>, so that they do not disturb the page's own outline."""
    return Markup(re.sub(r"<(/?)h[1-6]>", r"<\1h4>", _parser().render(text)))


def blocks(text: str) -> list[tuple[bool, str]]:
    """Splits a text at its fences: whether each block is code, and its text."""
    pieces = re.split(r"(?m)^[ \t]*```[^`\n]*$", text)
    return [(index % 2 == 1, piece.strip("\r\n")) for index, piece in enumerate(pieces) if piece.strip()]
