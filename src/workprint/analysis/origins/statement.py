"""Converts the task's Markdown to the plain text that a candidate gets by copying it from the page."""

from workprint.analysis.origins.units import from_units, to_units

_LINE_ENDS = ("paragraph_close", "heading_close", "tr_close", "hardbreak")
_SPACES = ("softbreak", "th_close", "td_close")


def as_rendered(statement: str) -> str:
    """The statement without Markdown syntax, and with each paragraph or table row on one line."""
    # Imported here, because most sessions hold no text that has to be looked for in the task.
    from markdown_it import MarkdownIt

    blocks = MarkdownIt("js-default").disable("image").parse(from_units(statement))
    tokens = (token for block in blocks for token in block.children or [block])
    return to_units("".join("\n" if t.type in _LINE_ENDS else " " if t.type in _SPACES else t.content for t in tokens))
