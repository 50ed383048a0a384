"""Builds sessions that insert a real AI answer into real typing, with the true origin of every character known."""

import random
from collections.abc import Sequence

from workprint.analysis.origins.tokens import without_whitespace
from workprint.contract.events import FILE_PREFIX
from workprint.evaluation.conversion import PATH
from workprint.evaluation.datasets import ChatTurn, Trace
from workprint.evaluation.disguises import BACKSPACE
from workprint.synthetic.builder import SessionBuilder

HUMAN, AI = 0, 1
# Transactions of real typing before the answer enters, and as many after.
SURROUNDING_TRANSACTIONS = 150


class TraceExcerpt:
    """Some consecutive transactions of a trace, and the text before them."""

    def __init__(self, text: str, patches: list[list[tuple[int, int, str]]]) -> None:
        self.text = text
        self.patches = patches


def excerpts(trace: Trace) -> list[TraceExcerpt]:
    found, text = [], trace.start_content
    for first in range(0, len(trace.txns) - 2 * SURROUNDING_TRANSACTIONS, 2 * SURROUNDING_TRANSACTIONS):
        found.append(
            TraceExcerpt(text, [txn.patches for txn in trace.txns[first : first + 2 * SURROUNDING_TRANSACTIONS]])
        )
        for patches in found[-1].patches:
            for offset, deleted, inserted in patches:
                text = text[:offset] + inserted + text[offset + deleted :]
    return found


class SplicedSession:
    """A session with one answer inserted. All of the conversation comes first, so other answers could match too."""

    def __init__(self, excerpt: TraceExcerpt, turns: Sequence[ChatTurn], keys: str, *, typed: bool) -> None:
        self.session = SessionBuilder(files={PATH: excerpt.text}, streams=("ide",))
        self.text = excerpt.text
        self.truth = bytearray(len(excerpt.text))
        for turn in turns:
            self.session.asks(turn.prompt, turn.response)

        for patches in excerpt.patches[:SURROUNDING_TRANSACTIONS]:
            self._change(patches, HUMAN)
        start = end = self.text.rfind("\n", 0, excerpt.patches[SURROUNDING_TRANSACTIONS - 1][-1][0]) + 1
        for key in keys if typed else [keys]:
            patch = (end - 1, 1, "") if key == BACKSPACE else (end, 0, key)
            self._change([patch], AI, change_source="typing" if typed else "paste")
            end = patch[0] + len(patch[2])

        # The trace goes on as if the answer were not there, and deletes it if it deletes around it.
        size = end - start
        for patches in excerpt.patches[SURROUNDING_TRANSACTIONS:]:
            moved = []
            for offset, deleted, text in patches:
                if offset >= start:
                    moved.append((offset + size, deleted, text))
                elif offset + deleted <= start:
                    moved.append((offset, deleted, text))
                    start += len(text) - deleted
                else:
                    moved.append((offset, deleted + size, text))
                    size = 0
            self._change(moved, HUMAN)

    def _change(self, patches: list[tuple[int, int, str]], author: int, **payload: str) -> None:
        for offset, deleted, text in patches:
            self.text = self.text[:offset] + text + self.text[offset + deleted :]
            self.truth[offset : offset + deleted] = bytes([author]) * len(text)
        changes = [{"offset": offset, "deleted": deleted, "text": text} for offset, deleted, text in patches]
        self.session.waits(0.2).emit("ide", "ide.document.changed", FILE_PREFIX + PATH, changes=changes, **payload)


def without_echo(code: str, turns: Sequence[ChatTurn]) -> str:
    """The lines that the AI wrote before the person did. The rest have no known origin, so they are not used."""
    asked: set[str] = set()
    answered: set[str] = set()
    for turn in turns:
        asked |= {without_whitespace(line) for line in turn.prompt.splitlines()} - answered
        answered |= {without_whitespace(line) for line in turn.response.splitlines()}
    return "".join(line for line in code.splitlines(True) if not line.strip() or without_whitespace(line) not in asked)


def seeded(*key: object) -> random.Random:
    return random.Random(repr(key))
