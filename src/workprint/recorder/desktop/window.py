"""The interface that each operating system's desktop hooks implement, and the window type that they return."""

from typing import Protocol

from msgspec import Struct


class Box(Struct, frozen=True):
    left: int
    top: int
    width: int
    height: int


class Window(Struct, frozen=True):
    program: str
    pid: int | None
    # Read only to recognise Workprint's own pages, and never recorded. None where the system withholds it.
    title: str | None
    box: Box | None = None
    # The system's own number for it.
    handle: int | None = None


class Hooks(Protocol):
    """For use by one thread. A method raises OSError once the screen is gone."""

    def foreground(self) -> Window | None:
        """The window in front, or None while focus is changing or the screen is locked."""

    def idle_seconds(self) -> float:
        """Since the last key or pointer movement anywhere. Which key it was is never known here."""

    def close(self) -> None: ...
