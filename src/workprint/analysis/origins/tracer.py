"""Finds the origin of text that was not typed key by key: pastes, completions, undo, formatting, writes to disk.

Text keeps the origin that it first had. So the candidate's own files are searched first, then the AI's responses, then
the task, then anything else that they were seen to copy. What is still unmatched has an unknown source.
"""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import groupby
from typing import Literal

from msgspec import Struct, field

from workprint.analysis.origins.characters import STARTER, TOOL, TYPED, CharIds, CharTable, OriginMark, id_array
from workprint.analysis.origins.copies import CopiedRange, CopyFinder
from workprint.analysis.origins.differences import common_runs
from workprint.analysis.origins.passages import IncomingText, Passage
from workprint.analysis.origins.responses import Response, Responses
from workprint.analysis.origins.statement import as_rendered
from workprint.analysis.origins.text_index import MIN_DISTINCTIVE_CHARS, TextIndex
from workprint.analysis.origins.tokens import Tokens, Vocabulary
from workprint.contract.results import Via
from workprint.languages.source import Excerpt, Text

# command: an editor command that may move or copy text.
# resync: the difference between the replay and a snapshot, which is most often keystrokes that were lost.
Kind = Literal[
    "typing", "paste", "completion", "ai_accept", "undo", "redo", "format", "disk", "bulk", "command", "resync"
]
TextSource = Literal["own", "ai", "page", "task", "unseen"]

# The most non-blank characters in an ordinary completion or snippet. A longer one is taken to be from an assistant.
MAX_SNIPPET_CHARS = 80
# This much new text is put down to a formatter adding an import, say, or to a few keystrokes that were lost.
MAX_MINOR_CHANGE_CHARS = 40
# If this share of the new text matches the text that it replaces, it is an edit, and even short matches keep their
# origin.
MIN_KEPT_SHARE = 0.6
# In a long text, a linter's new words may come to this share of its length.
MAX_LINTER_NEW_WORD_SHARE = 0.1
# A write to disk is matched against the tool calls of only this many of the latest responses.
MAX_AGENT_LAG_RESPONSES = 3

_WORD = re.compile(r"\w+")
_KINDS_THAT_MOVE_TEXT = ("paste", "bulk", "undo", "redo", "command")
_KINDS_NEVER_COPIED = ("completion", "ai_accept")
_VIA: dict[Kind, Via] = {
    "paste": "pasted",
    "bulk": "pasted",
    "command": "applied",
    "completion": "applied",
    "ai_accept": "applied",
    "format": "applied",
    "disk": "agent",
}


class Arrival(Struct):
    """Describes one insertion that is to be traced. Tracing fills in how many non-blank characters each source gave."""

    # The index of its event in the timeline.
    position: int
    path: str
    kind: Kind
    response_id: str | None = None
    # The mark for text that cannot be traced. If None, such text is usually marked `external`.
    fallback_mark: int | None = None
    # The command line of the linter, formatter or `sed` that was running when this was written to disk.
    rewritten_by: str | None = None
    chars_by_source: defaultdict[tuple[TextSource, int | None], int] = field(default_factory=lambda: defaultdict(int))


def _copied_from(index: TextIndex, incoming: IncomingText) -> list[tuple[int, CharIds]]:
    whole = index.find(incoming)
    return [(0, whole)] if whole else index.find_lines(incoming, any_length=True)


class Tracer:
    """Holds everything seen so far in the session that inserted text could have come from, and searches it."""

    def __init__(self, char_table: CharTable, statement: str) -> None:
        self.char_table = char_table
        self.vocabulary = Vocabulary()
        self.own = TextIndex()
        self.responses = Responses(self.own, self.vocabulary)
        self.copies = CopyFinder(self.responses)
        # How many characters were deleted while typing. They may never have been indexed, yet undo can restore them.
        self.erased = 0
        # By mark number: how many characters were inserted with that mark.
        self.arrived: Counter[int] = Counter()
        # By mark: the position of the last keystroke, for text that was retyped.
        self.finished: dict[int, int] = {}
        # Text seen outside the files. In place of character ids it holds the position of the event that showed it.
        self._shown = TextIndex()
        self._shown_as: dict[int, TextSource] = {}
        self.task_words = frozenset(Tokens(Text(statement), self.vocabulary).words)
        self._statement = statement
        self.responses.note_prompt(statement)

    def show(self, text: str, position: int, text_source: TextSource) -> None:
        self._shown.remember(Passage(text, id_array([position]) * len(text)))
        self._shown_as[position] = text_source

    def trace(self, text: str, replaced: Passage, arrival: Arrival) -> CharIds:
        """The character ids for `text`, which replaces `replaced`.

        Call `Editor.remember` first, to update the index.
        """
        incoming = IncomingText(text)
        if not incoming.nonblank:
            if replaced.char_ids and arrival.kind != "typing":
                return replaced.char_ids[:1] * len(text)
            return self.char_table.allocate(
                len(text), arrival.position, TYPED if arrival.kind in (*_KINDS_THAT_MOVE_TEXT, "typing") else TOOL
            )
        self._from_own(incoming, replaced, "format" if arrival.rewritten_by else arrival.kind)
        arrival.chars_by_source["own", None] += len(incoming.nonblank) - incoming.untraced
        if incoming.untraced and (mark := self._mark_if_minor(incoming, replaced, arrival)) is not None:
            self._assign(incoming, 0, len(incoming.nonblank), mark, arrival, ("own", None))
        for search in (self._from_responses, self._from_task, self._from_shown, self._from_unknown_source):
            if incoming.untraced:
                search(incoming, arrival)
        for mark, chars in incoming.new_chars():
            self.arrived[mark] += chars
        return incoming.finished()

    def _from_own(self, incoming: IncomingText, replaced: Passage, kind: Kind) -> None:
        if incoming.nonblank == replaced.nonblank:
            incoming.fill(0, replaced.nonblank_ids)
            return
        if kind == "completion" and len(incoming.nonblank) <= MAX_SNIPPET_CHARS:
            return
        if kind in _KINDS_THAT_MOVE_TEXT and (char_ids := self.own.find(incoming)):
            incoming.fill(0, char_ids)
            return
        # For typed, dictated or accepted text, a short line that is already in a file is a coincidence, not a move.
        for start, char_ids in self.own.find_lines(incoming, any_length=kind not in ("ai_accept", "typing")):
            incoming.fill(start, char_ids)
        if incoming.untraced and replaced.nonblank:
            self._from_replaced(incoming, replaced, always=kind == "format")

    def _from_replaced(self, incoming: IncomingText, replaced: Passage, *, always: bool) -> None:
        old, new = Tokens(Text(replaced.text), self.vocabulary), Tokens(Text(incoming.text), self.vocabulary)
        runs = [
            (old.starts[a], new.starts[b], new.starts[b + length] - new.starts[b])
            for a, b, length in common_runs(old.wording.codes, new.wording.codes)
        ]
        edited = always or sum(size for _, _, size in runs) >= MIN_KEPT_SHARE * len(incoming.nonblank)
        for a, b, size in runs:
            # If all of the old text is still there, it keeps its origin however short it is.
            if edited or size >= min(MIN_DISTINCTIVE_CHARS, len(replaced.nonblank)):
                incoming.fill(b, replaced.nonblank_ids[a : a + size])

    def _mark_if_minor(self, incoming: IncomingText, replaced: Passage, arrival: Arrival) -> int | None:
        """The mark for the text still untraced, if there is no more of it than this kind of change normally adds."""
        kind = arrival.kind
        if kind in ("typing", "command") and arrival.fallback_mark == TYPED:
            return TYPED
        if kind == "resync" and incoming.untraced <= MAX_MINOR_CHANGE_CHARS:
            return TYPED
        if kind in ("undo", "redo") and incoming.untraced <= self.erased + MAX_MINOR_CHANGE_CHARS:
            return TYPED
        if kind == "completion" and len(incoming.nonblank) < MIN_DISTINCTIVE_CHARS:
            return TOOL
        if arrival.rewritten_by and self._is_rewording(incoming, replaced, arrival.rewritten_by):
            return TOOL
        if kind == "format" or (kind == "disk" and replaced.nonblank and not self._recent_agent_responses()):
            added = sum(sum(map(str.isalnum, incoming.nonblank[start:end])) for start, end in incoming.gaps())
            return TOOL if added <= (MAX_MINOR_CHANGE_CHARS if kind == "format" else 0) else None
        return None

    def _is_rewording(self, incoming: IncomingText, replaced: Passage, command: str) -> bool:
        """Whether the write adds few new words, as with a linter.

        Words that the candidate typed in the command are not new.
        """
        from_ai = any(command in response.tokens.text for response in self.responses.all)
        known = _WORD.findall(replaced.text if from_ai else f"{replaced.text} {command}")
        new_chars = sum(map(len, set(_WORD.findall(incoming.text)).difference(known)))
        return new_chars <= max(MAX_MINOR_CHANGE_CHARS, MAX_LINTER_NEW_WORD_SHARE * len(replaced.nonblank))

    def _from_responses(self, incoming: IncomingText, arrival: Arrival) -> None:
        if not self.responses.all:
            return
        tokens = Tokens(Excerpt(arrival.path, incoming.text), self.vocabulary)
        if arrival.kind == "completion" and len(tokens.words) == 1:
            return
        for copy in self.copies.in_bulk(incoming, tokens, arrival.response_id):
            self._assign_ai(incoming, tokens.starts[copy.first], tokens.starts[copy.end], copy, arrival)
        if arrival.kind == "disk" and incoming.untraced:
            self._from_commands(incoming, tokens, arrival)

    def _recent_agent_responses(self) -> list[Response]:
        return [response for response in self.responses.all[: -MAX_AGENT_LAG_RESPONSES - 1 : -1] if response.used_tools]

    def _from_commands(self, incoming: IncomingText, tokens: Tokens, arrival: Arrival) -> None:
        """Credits an agent with a small edit, as by sed, if its response names this file and every untraced word."""
        words = {word for word, start in zip(tokens.words, tokens.starts, strict=False) if incoming.is_untraced(start)}
        for response in self._recent_agent_responses():
            response_text = response.tokens.text
            if (
                arrival.path.rpartition("/")[2] in response_text
                and len(words) < 50
                and all(word in response_text for word in words)
            ):
                self._assign_ai(incoming, 0, len(incoming.nonblank), CopiedRange(0, 0, response, False), arrival)
                return

    @cached_property
    def _task(self) -> TextIndex:
        task = TextIndex()
        for text in (self._statement, as_rendered(self._statement)):
            task.remember(Passage(text, id_array([0]) * len(text)))
        return task

    def _from_task(self, incoming: IncomingText, arrival: Arrival) -> None:
        if self._statement and arrival.kind not in _KINDS_NEVER_COPIED:
            for start, char_ids in _copied_from(self._task, incoming):
                self._assign(incoming, start, start + len(char_ids), STARTER, arrival, ("task", None))

    def _from_shown(self, incoming: IncomingText, arrival: Arrival) -> None:
        if arrival.kind in _KINDS_NEVER_COPIED:
            return
        for start, positions in _copied_from(self._shown, incoming):
            for source, run in groupby(positions):
                end = start + len(list(run))
                mark = self.external_mark(arrival, source)
                self._assign(incoming, start, end, mark, arrival, (self._shown_as[source], source))
                start = end

    def _from_unknown_source(self, incoming: IncomingText, arrival: Arrival) -> None:
        text_source: TextSource = "own"
        if arrival.response_id:
            mark, text_source = self.named_response_mark(arrival), "ai"
        elif arrival.fallback_mark is not None:
            mark = arrival.fallback_mark
        elif arrival.kind == "completion" and (
            len(incoming.nonblank) <= MAX_SNIPPET_CHARS or incoming.nonblank.isidentifier()
        ):
            mark = TOOL
        else:
            mark, text_source = self.external_mark(arrival, None), "unseen"
        self._assign(incoming, 0, len(incoming.nonblank), mark, arrival, (text_source, None))

    def named_response_mark(self, arrival: Arrival) -> int:
        """The mark for text that the recorder itself attributed to a response."""
        source, via = self.responses.positions.get(arrival.response_id), _VIA.get(arrival.kind)
        return self.char_table.mark_number(
            OriginMark("ai", via, arrival.response_id, False, source, arrival.position, arrival.path)
        )

    def external_mark(self, arrival: Arrival, source: int | None) -> int:
        via = _VIA[arrival.kind] if arrival.kind in ("paste", "completion", "ai_accept") else None
        return self.char_table.mark_number(
            OriginMark("external", via, None, False, source, arrival.position, arrival.path)
        )

    def _assign_ai(self, incoming: IncomingText, start: int, end: int, copy: CopiedRange, arrival: Arrival) -> None:
        source, via = copy.response.position, _VIA.get(arrival.kind)
        mark = OriginMark("ai", via, copy.response.response_id, copy.probable, source, arrival.position, arrival.path)
        self._assign(incoming, start, end, self.char_table.mark_number(mark), arrival, ("ai", source))

    def _assign(
        self,
        incoming: IncomingText,
        start: int,
        end: int,
        mark: int,
        arrival: Arrival,
        text_source: tuple[TextSource, int | None],
    ) -> None:
        for low, high in incoming.gaps(start, end):
            incoming.fill(low, self.char_table.allocate(high - low, arrival.position, mark))
            incoming.allocated.append((low, high, mark))
            arrival.chars_by_source[text_source] += high - low
