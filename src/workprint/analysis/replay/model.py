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

    # The indexes in the timeline of its first and last events. Text that was retyped takes many events.
    position: int
    last_position: int
    ms: float
    path: str
    origin: Origin
    via: Via | None
    response_id: str | None
    # The response, or the copy from a page, that it came from.
    source_position: int | None
    probable: bool
    chars: int
    surviving: int
    # Non-blank characters of code that the candidate later typed into it or deleted from it.
    reworked: int


class Segment(Struct, gc=False):
    """A part of a final file with one origin, written by the events from `position` to `last_position`."""

    # Offsets into the file's text.
    start: int
    end: int
    origin: Origin
    via: Via | None
    response_id: str | None
    probable: bool
    # Indexes into the timeline.
    position: int
    last_position: int
    # The response, or the copy from a page, that it came from.
    source_position: int | None
    # How many of its characters are not white space.
    nonblank_chars: int
    # The candidate later changed code somewhere in the insertion that this is part of, perhaps on another line.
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
    """One write to disk replaced a file's text and a later one restored it, as in a visit to another branch."""

    path: str
    # The indexes of the two writes in the timeline.
    replaced_position: int
    restored_position: int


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
