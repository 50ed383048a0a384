"""What the desktop shows and what can be done to it. Nothing here knows which answer is right."""

from typing import Literal

from msgspec import Struct

NAMES = ("Amber", "Birch", "Cedar", "Delta")
BUTTONS = ("North", "South", "East", "West")

Row = tuple[str, str, str]


class Screen(Struct, frozen=True):
    title: str
    instruction: str
    headings: Row
    rows: tuple[Row, ...]


class Action(Struct, frozen=True):
    """Something that the window received: a click on the button with this label, or this text in its field."""

    kind: Literal["click", "type"]
    value: str
