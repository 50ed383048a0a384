"""Passes prompts and responses to the tracer during the replay.

A response's event is dated at its end, but its text can be used while it streams. So it may be passed on early.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from workprint.analysis.origins.tracer import Kind
from workprint.analysis.origins.units import to_units
from workprint.analysis.replay.editor import Editor
from workprint.analysis.timeline import Timeline
from workprint.contract.events import Event

PROMPTS = ("ai.prompt", "ide.ai.prompt", "browser.ai.prompt")
RESPONSES = ("ai.response", "ide.ai.response", "browser.ai.response", "ide.ai.accepted")

# A response is stamped when it ends. An agent acts on it, and a person can copy from it, while it is still coming.
# This much is allowed even where the record does not show when the response began.
MAX_STREAMING_MS = 30_000
# Two clocks that are in line may still differ by this much.
CLOCK_TOLERANCE_MS = 2_000


class ConversationFeeder:
    def __init__(self, timeline: Timeline, editor: Editor) -> None:
        self._timeline = timeline
        self._editor = editor
        self._responses = timeline.of(*RESPONSES)
        self._requests = timeline.of(*PROMPTS, "ai.tool_result")
        self._beginnings = sorted(_beginnings(timeline), reverse=True)
        self._read: set[int] = set()

    def prompted(self, position: int, event: Event) -> None:
        text = to_units(event.payload.prompt_text or "")
        self._editor.tracer.responses.note_prompt(text)
        self._editor.tracer.show(text, position, "ai")

    def answered(self, position: int, event: Event) -> None:
        if position not in self._read:
            self._read.add(position)
            self._editor.remember()
            self._editor.tracer.responses.add(position, event.payload)

    def read_ahead(self, position: int, kind: Kind) -> None:
        """Reads the responses that were under way when this text arrived."""
        if kind in ("typing", "undo", "redo", "format"):
            return
        events, ms = self._timeline.events, self._timeline.ms
        # A response requested before this text was inserted cannot be quoting it, so it may be the text's source.
        while self._beginnings and self._beginnings[-1][0] < ms[position]:
            _, begun = self._beginnings.pop()
            self.answered(begun, events[begun])
        first = bisect_right(self._responses, position)
        for ahead in self._responses[first : first + 4]:
            by_agent = bool(events[ahead].payload.tool_calls)
            if ms[ahead] - ms[position] > MAX_STREAMING_MS or (by_agent and kind in ("paste", "bulk")):
                continue
            # A response requested after the text was inserted may be quoting it, and so is not taken as its source.
            index = bisect_left(self._requests, ahead)
            if index and events[ahead].event_type != "ide.ai.accepted":
                asked = self._requests[index - 1]
                under_way = asked < position or (by_agent and ms[asked] - ms[position] <= CLOCK_TOLERANCE_MS)
            else:
                under_way = ms[ahead] - ms[position] <= CLOCK_TOLERANCE_MS
            if under_way:
                self.answered(ahead, events[ahead])


def _beginnings(timeline: Timeline) -> Iterator[tuple[float, int]]:
    """When each response was asked for, where the record shows it, and the response's position."""
    # By id. A response that names no prompt answers the latest.
    prompts: dict[str | None, int] = {}
    answered: set[int | None] = set()
    for position in timeline.of(*PROMPTS, *RESPONSES):
        event = timeline.events[position]
        if event.event_type in PROMPTS:
            prompts[event.payload.prompt_id] = prompts[None] = position
        elif event.event_type != "ide.ai.accepted":
            prompt = prompts.get(event.payload.prompt_id)
            asked_ms = 0 if prompt is None else timeline.ms[prompt]
            # A retry or an agent's later step has no prompt of its own, so its start is known only from `streamed_ms`.
            if event.payload.streamed_ms is not None:
                # `streamed_ms` includes sleep and the timeline does not, so never go back before the prompt.
                yield max(timeline.ms[position] - event.payload.streamed_ms, asked_ms), position
            elif prompt is not None and prompt not in answered:
                yield asked_ms, position
            answered.add(prompt)
