"""The data that a replay produces. A position is an index into the timeline; lengths are in UTF-16 units."""

from typing import Literal

from msgspec import Struct

from workprint.analysis.origins.characters import CharIds, CharTable
from workprint.analysis.origins.units import from_units
from workprint.analysis.replay.edits import Edits
from workprint.contract.results import FileResult, Origin, Via
from workprint.languages.source import SourceFile

PasteSource = Literal["own", "ai", "page", "task", "unseen"]


class Paste(Struct, gc=False):
    """`source` is where most of it came from. `unseen` counts its non-blank characters with no recorded source."""

    position: int
    ms: float
    path: str
    chars: int
    source: PasteSource
    unseen: int
    source_position: int | None = None


class TakenText(Struct, gc=False):
    """One insertion of `ai` or `external` text, whether or not it is still in the final file."""

    position: int
    last: int
    ms: float
    path: str
    origin: Origin
    via: Via | None
    response_id: str | None
    source: int | None
    probable: bool
    chars: int
    surviving: int
    # Non-blank characters of code that the candidate later typed into it or deleted from it.
    reworked: int


class Segment(Struct, gc=False):
    """A part of a final file with one origin, written by the events from `position` to `last`."""

    start: int
    end: int
    origin: Origin
    via: Via | None
    response_id: str | None
    probable: bool
    position: int
    last: int
    # The response, or the copy from a page, that it came from.
    source: int | None
    # How many of its characters are not white space.
    nonblank_chars: int
    # The candidate later changed code within this insertion.
    reworked: bool
    # Typed, but only to rename or comment on what the candidate did not type.
    cosmetic: bool


class SavedVersion(Struct):
    """A file as it was saved. `matches` is false if the saved hash is not that of the replayed text."""

    position: int
    ms: float
    path: str
    matches: bool
    # Versions share the blocks that did not change, so saving often costs little memory.
    blocks: tuple[str, ...]

    @property
    def text(self) -> str:
        return from_units("".join(self.blocks))


class Drift(Struct):
    """An event that disagreed with the replay. `resynced`: it carried the text, and the replay went on from that."""

    position: int
    path: str
    resynced: bool


class FinalFile(Struct):
    text: str | None
    result: FileResult
    language_id: str | None
    segments: list[Segment]
    # The text in UTF-16 units. Whatever reads its syntax does so through this, so that it is parsed once.
    source: SourceFile


class Splice(Struct, gc=False):
    """One change to a file's text, for playback. An offset of -1 removes the file."""

    position: int
    path: str
    offset: int
    deleted: int
    text: str
    char_ids: CharIds


class Keystrokes(Struct, gc=False):
    """The typing events from position `first` up to `end`. Their characters have consecutive ids from `char_id`."""

    path: str
    first: int
    end: int
    char_id: int
    # Where their text was added, if they came without offsets.
    appended_at: int = 0


class Rename(Struct, gc=False):
    position: int
    path: str
    to: str


class RoundTrip(Struct, gc=False):
    """A write to disk replaced a file's text at `left`, and another brought the same text back at `returned`."""

    path: str
    left: int
    returned: int


class Replay(Struct):
    files: dict[str, FinalFile]
    edits: Edits
    pastes: list[Paste]
    taken_texts: list[TakenText]
    versions: list[SavedVersion]
    starters: dict[str, str]
    # Files that the workspace began with, and whose text the record never shows.
    unread_paths: set[str]
    drifts: list[Drift]
    round_trips: list[RoundTrip]
    # Files in dependency folders, which are not the candidate's work.
    ignored_files: int
    # What playback is made from.
    history: list[Splice | Keystrokes | Rename]
    char_table: CharTable

    @property
    def results(self) -> dict[str, FileResult]:
        return {path: file.result for path, file in self.files.items()}
