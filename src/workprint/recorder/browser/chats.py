"""Turns what a provider's page shows into prompts and responses, each once."""

import itertools

from msgspec import Struct

from workprint.contract.events import Payload
from workprint.recorder.browser.reports import Answering, Prompted
from workprint.recorder.spool import SpoolStream

# How long to wait before recording a finished answer, because a page keeps drawing after it says it is done.
SETTLED_SECONDS = 1.5
# An answer unchanged for this long is recorded even if the page still says it is busy: its tab may be closed.
STALLED_SECONDS = 30
# If an idle page shows no answer after this long, its layout has probably changed and we cannot read it.
UNANSWERED_SECONDS = 20


class _Turn(Struct):
    provider: str
    prompt_id: str
    prompt_text: str
    changed: float
    answer: str = ""
    busy: bool = False
    recorded: str = ""


class Chats:
    def __init__(self, stream: SpoolStream) -> None:
        self._stream = stream
        self._turns: dict[str, _Turn] = {}
        self._latest: dict[str, _Turn] = {}
        self._partial: set[str] = set()
        self._numbers = itertools.count(1)

    def prompted(self, report: Prompted, now: float) -> None:
        self.record_answers(report.provider)
        turn = self._latest.get(report.provider)
        if not (report.found and turn and _letters(turn.prompt_text) == _letters(report.text)):
            turn = _Turn(report.provider, self._new_id("prompt"), report.text, now)
            prompt = Payload(provider=turn.provider, prompt_id=turn.prompt_id, prompt_text=turn.prompt_text)
            self._stream.emit("browser.ai.prompt", prompt)
        self._turns[report.turn] = self._latest[report.provider] = turn

    def answering(self, report: Answering, now: float) -> None:
        if turn := self._turns.get(report.turn):
            # Keep the last text if it disappears, as when the person opens another chat: they have still seen it.
            turn.answer, turn.busy, turn.changed = report.text or turn.answer, report.busy, now

    def unreadable(self, provider: str) -> None:
        if provider not in self._partial:
            self._partial.add(provider)
            self._stream.emit("browser.ai.capture_partial", Payload(provider=provider))

    def settle(self, now: float) -> None:
        for turn in self._turns.values():
            still = now - turn.changed
            if still >= (STALLED_SECONDS if turn.busy else SETTLED_SECONDS):
                self._record(turn)
            if not turn.answer and not turn.busy and still >= UNANSWERED_SECONDS:
                self.unreadable(turn.provider)

    def record_answers(self, provider: str | None = None) -> None:
        """Records answers as they stand, finished or not, so that each comes before what the person does with it."""
        for turn in self._turns.values():
            if provider in (None, turn.provider):
                self._record(turn)

    def finish(self) -> None:
        self.record_answers()
        for turn in self._turns.values():
            if not turn.answer:
                self.unreadable(turn.provider)

    def _record(self, turn: _Turn) -> None:
        # Skip text that is part of what was recorded: a page may unload pieces of a long answer as it scrolls.
        if turn.answer not in turn.recorded:
            turn.recorded = turn.answer
            response = Payload(
                provider=turn.provider,
                prompt_id=turn.prompt_id,
                response_id=self._new_id("response"),
                response_text=turn.answer,
            )
            self._stream.emit("browser.ai.response", response)

    def _new_id(self, kind: str) -> str:
        return f"{kind}-{self._stream.id}-{next(self._numbers)}"


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
