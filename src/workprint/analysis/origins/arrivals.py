"""Traces text that was not typed key by key: pastes, completions, undo, formatting and writes to disk.

The order of the search is the rule that text keeps its first origin: the candidate's own files first, then what the
AI said, then whatever else they were seen to copy. What is left came from nowhere that we saw.
"""

import re
from collections import Counter, defaultdict
from functools import cached_property
from itertools import groupby
from typing import Literal

from msgspec import Struct, field

from workprint.analysis.origins.copies import Copies, Copy
from workprint.analysis.origins.differences import common_runs
from workprint.analysis.origins.draft import Draft, Passage
from workprint.analysis.origins.ledger import STARTER, TOOL, TYPED, Atoms, Ledger, Mark, atoms_of
from workprint.analysis.origins.memory import TELLING_CHARS, Memory
from workprint.analysis.origins.responses import Response, Responses
from workprint.analysis.origins.statement import as_rendered
from workprint.analysis.origins.tokens import Tokens, Vocabulary
from workprint.contract.results import Via
from workprint.languages.source import Excerpt, Text

# command: an editor command that may move or copy text.
# resync: the difference between the replay and a snapshot, which is most often keystrokes that were lost.
Kind = Literal[
    "typing", "paste", "completion", "ai_accept", "undo", "redo", "format", "disk", "bulk", "command", "resync"
]
Whence = Literal["own", "ai", "page", "task", "unseen"]

# The most solid characters that a completion or snippet holds. Beyond this, an assistant wrote it.
SNIPPET_CHARS = 80
# A formatter may add a few words, such as an import, and a few keystrokes may be lost.
SLIGHT_CHARS = 40
# A rewrite that keeps this share of its tokens is an edit, and even short runs in common are the old text.
SIMILAR = 0.6
# In a long text, a linter's new words may come to this share of its length.
REWORDED_SHARE = 0.1
# An agent's command takes effect within this many responses of the one that gave it.
AGENT_TURNS = 3

_WORD = re.compile(r"\w+")
_MOVES = ("paste", "bulk", "undo", "redo", "command")
_UNCOPIED = ("completion", "ai_accept")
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
    """One event's text. Tracing adds up, in solid characters, where it came from and by which event."""

    position: int
    path: str
    kind: Kind
    response_id: str | None = None
    # The mark for text that cannot be traced, where the caller knows better than `external`.
    otherwise: int | None = None
    # The command line of the linter, formatter or `sed` that was running when this was written to disk.
    rewritten_by: str | None = None
    tally: defaultdict[tuple[Whence, int | None], int] = field(default_factory=lambda: defaultdict(int))


def _copied_from(memory: Memory, draft: Draft) -> list[tuple[int, Atoms]]:
    whole = memory.find(draft)
    return [(0, whole)] if whole else memory.find_lines(draft, however_short=True)


class Tracer:
    def __init__(self, ledger: Ledger, statement: str) -> None:
        self.ledger = ledger
        self.vocabulary = Vocabulary()
        self.own = Memory()
        self.responses = Responses(self.own, self.vocabulary)
        self.copies = Copies(self.responses)
        # Typed characters erased before they were ever remembered. Undo may bring back as many.
        self.erased = 0
        # By mark: the characters that arrived with it.
        self.arrived: Counter[int] = Counter()
        # By mark: the position of the last keystroke, for text that was retyped.
        self.finished: dict[int, int] = {}
        # Text seen outside the files. In place of atoms it holds the position of the event that showed it.
        self._shown = Memory()
        self._shown_as: dict[int, Whence] = {}
        self.task_words = frozenset(Tokens(Text(statement), self.vocabulary).words)
        self._statement = statement
        self.responses.note_prompt(statement)

    def show(self, text: str, position: int, whence: Whence) -> None:
        self._shown.remember(Passage(text, atoms_of([position]) * len(text)))
        self._shown_as[position] = whence

    def trace(self, text: str, replaced: Passage, arrival: Arrival) -> Atoms:
        """The atoms of `text`, which takes the place of `replaced`. The caller has had the files remembered."""
        draft = Draft(text)
        if not draft.solid:
            if replaced.atoms and arrival.kind != "typing":
                return replaced.atoms[:1] * len(text)
            return self.ledger.mint(len(text), arrival.position, TYPED if arrival.kind in (*_MOVES, "typing") else TOOL)
        self._from_own(draft, replaced, "format" if arrival.rewritten_by else arrival.kind)
        arrival.tally["own", None] += len(draft.solid) - draft.untraced
        if draft.untraced and (mark := self._harmless(draft, replaced, arrival)) is not None:
            self._give(draft, 0, len(draft.solid), mark, arrival, ("own", None))
        for search in (self._from_responses, self._from_task, self._from_shown, self._from_nowhere):
            if draft.untraced:
                search(draft, arrival)
        for mark, chars in draft.new_chars():
            self.arrived[mark] += chars
        return draft.finished()

    def _from_own(self, draft: Draft, replaced: Passage, kind: Kind) -> None:
        if draft.solid == replaced.solid:
            draft.fill(0, replaced.solid_atoms)
            return
        if kind == "completion" and len(draft.solid) <= SNIPPET_CHARS:
            return
        if kind in _MOVES and (atoms := self.own.find(draft)):
            draft.fill(0, atoms)
            return
        # Someone who dictates a phrase that the file already holds has not moved it.
        for start, atoms in self.own.find_lines(draft, however_short=kind not in ("ai_accept", "typing")):
            draft.fill(start, atoms)
        if draft.untraced and replaced.solid:
            self._from_replaced(draft, replaced, always=kind == "format")

    def _from_replaced(self, draft: Draft, replaced: Passage, *, always: bool) -> None:
        old, new = Tokens(Text(replaced.text), self.vocabulary), Tokens(Text(draft.text), self.vocabulary)
        runs = [
            (old.starts[a], new.starts[b], new.starts[b + length] - new.starts[b])
            for a, b, length in common_runs(old.wording.codes, new.wording.codes)
        ]
        edited = always or sum(size for _, _, size in runs) >= SIMILAR * len(draft.solid)
        for a, b, size in runs:
            # Text added after or before all that was there has left that alone, however little it was.
            if edited or size >= min(TELLING_CHARS, len(replaced.solid)):
                draft.fill(b, replaced.solid_atoms[a : a + size])

    def _harmless(self, draft: Draft, replaced: Passage, arrival: Arrival) -> int | None:
        """The mark for the untraced rest, if it is no more than this kind of change is expected to add."""
        kind = arrival.kind
        if kind in ("typing", "command") and arrival.otherwise == TYPED:
            return TYPED
        if kind == "resync" and draft.untraced <= SLIGHT_CHARS:
            return TYPED
        if kind in ("undo", "redo") and draft.untraced <= self.erased + SLIGHT_CHARS:
            return TYPED
        if kind == "completion" and len(draft.solid) < TELLING_CHARS:
            return TOOL
        if arrival.rewritten_by and self._is_rewording(draft, replaced, arrival.rewritten_by):
            return TOOL
        if kind == "format" or (kind == "disk" and replaced.solid and not self._agents()):
            added = sum(sum(map(str.isalnum, draft.solid[start:end])) for start, end in draft.gaps())
            return TOOL if added <= (SLIGHT_CHARS if kind == "format" else 0) else None
        return None

    def _is_rewording(self, draft: Draft, replaced: Passage, command: str) -> bool:
        """A linter brings few words that the text lacked. `sed` may also bring those typed in its command."""
        from_ai = any(command in response.tokens.text for response in self.responses.all)
        known = _WORD.findall(replaced.text if from_ai else f"{replaced.text} {command}")
        new_chars = sum(map(len, set(_WORD.findall(draft.text)).difference(known)))
        return new_chars <= max(SLIGHT_CHARS, REWORDED_SHARE * len(replaced.solid))

    def _from_responses(self, draft: Draft, arrival: Arrival) -> None:
        if not self.responses.all:
            return
        tokens = Tokens(Excerpt(arrival.path, draft.text), self.vocabulary)
        if arrival.kind == "completion" and len(tokens.words) == 1:
            return
        for copy in self.copies.in_bulk(draft, tokens, arrival.response_id):
            self._give_ai(draft, tokens.starts[copy.first], tokens.starts[copy.end], copy, arrival)
        if arrival.kind == "disk" and draft.untraced:
            self._from_commands(draft, tokens, arrival)

    def _agents(self) -> list[Response]:
        return [response for response in self.responses.all[: -AGENT_TURNS - 1 : -1] if response.used_tools]

    def _from_commands(self, draft: Draft, tokens: Tokens, arrival: Arrival) -> None:
        """An agent's small edit, such as one made with sed: it named this file, and every word that is new."""
        words = {word for word, start in zip(tokens.words, tokens.starts, strict=False) if draft.is_open(start)}
        for response in self._agents():
            said = response.tokens.text
            if arrival.path.rpartition("/")[2] in said and len(words) < 50 and all(word in said for word in words):
                self._give_ai(draft, 0, len(draft.solid), Copy(0, 0, response, False), arrival)
                return

    @cached_property
    def _task(self) -> Memory:
        task = Memory()
        for text in (self._statement, as_rendered(self._statement)):
            task.remember(Passage(text, atoms_of([0]) * len(text)))
        return task

    def _from_task(self, draft: Draft, arrival: Arrival) -> None:
        if self._statement and arrival.kind not in _UNCOPIED:
            for start, atoms in _copied_from(self._task, draft):
                self._give(draft, start, start + len(atoms), STARTER, arrival, ("task", None))

    def _from_shown(self, draft: Draft, arrival: Arrival) -> None:
        if arrival.kind in _UNCOPIED:
            return
        for start, positions in _copied_from(self._shown, draft):
            for source, run in groupby(positions):
                end = start + len(list(run))
                mark = self._external(arrival, source)
                self._give(draft, start, end, mark, arrival, (self._shown_as[source], source))
                start = end

    def _from_nowhere(self, draft: Draft, arrival: Arrival) -> None:
        whence: Whence = "own"
        if arrival.response_id:
            mark, whence = self._vouched(arrival), "ai"
        elif arrival.otherwise is not None:
            mark = arrival.otherwise
        elif arrival.kind == "completion" and (len(draft.solid) <= SNIPPET_CHARS or draft.solid.isidentifier()):
            mark = TOOL
        else:
            mark, whence = self._external(arrival, None), "unseen"
        self._give(draft, 0, len(draft.solid), mark, arrival, (whence, None))

    def unread(self, size: int, arrival: Arrival) -> int:
        """The mark for an insertion of which only the length is known."""
        if arrival.kind in ("undo", "redo") or arrival.otherwise == TYPED:
            return TYPED
        if arrival.kind in ("completion", "format"):
            return TOOL
        mark = self._vouched(arrival) if arrival.response_id else self._external(arrival, None)
        arrival.tally["ai" if arrival.response_id else "unseen", None] += size
        self.arrived[mark] += size
        return mark

    def _vouched(self, arrival: Arrival) -> int:
        """The recorder named the response that this came from."""
        source, via = self.responses.positions.get(arrival.response_id), _VIA.get(arrival.kind)
        return self.ledger.number(Mark("ai", via, arrival.response_id, False, source, arrival.position, arrival.path))

    def _external(self, arrival: Arrival, source: int | None) -> int:
        via = _VIA[arrival.kind] if arrival.kind in ("paste", "completion", "ai_accept") else None
        return self.ledger.number(Mark("external", via, None, False, source, arrival.position, arrival.path))

    def _give_ai(self, draft: Draft, start: int, end: int, copy: Copy, arrival: Arrival) -> None:
        source, via = copy.response.position, _VIA.get(arrival.kind)
        mark = Mark("ai", via, copy.response.response_id, copy.probable, source, arrival.position, arrival.path)
        self._give(draft, start, end, self.ledger.number(mark), arrival, ("ai", source))

    def _give(
        self, draft: Draft, start: int, end: int, mark: int, arrival: Arrival, whence: tuple[Whence, int | None]
    ) -> None:
        for low, high in draft.gaps(start, end):
            draft.fill(low, self.ledger.mint(high - low, arrival.position, mark))
            draft.minted.append((low, high, mark))
            arrival.tally[whence] += high - low
