"""Feeds prompts and responses to the tracer, a response early if its text can arrive before it has finished."""

from bisect import bisect_left, bisect_right

from workprint.analysis.origins.arrivals import Kind
from workprint.analysis.origins.units import to_units
from workprint.analysis.replay.editor import Editor
from workprint.analysis.timeline import Timeline
from workprint.contract.events import Event

PROMPTS = ("ai.prompt", "ide.ai.prompt", "browser.ai.prompt")
RESPONSES = ("ai.response", "ide.ai.response", "browser.ai.response", "ide.ai.accepted")

# A response is stamped when it ends. An agent acts on it, and a person can copy from it, while it is still coming.
STREAMING_MS = 30_000
# Two clocks that are in line may still differ by this much.
CLOCK_MS = 2_000


class Turns:
    def __init__(self, timeline: Timeline, editor: Editor) -> None:
        self._timeline = timeline
        self._editor = editor
        self._responses = timeline.of(*RESPONSES)
        self._requests = timeline.of(*PROMPTS, "ai.tool_result")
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
        first = bisect_right(self._responses, position)
        for ahead in self._responses[first : first + 4]:
            by_agent = bool(events[ahead].payload.tool_calls)
            if ms[ahead] - ms[position] > STREAMING_MS or (by_agent and kind in ("paste", "bulk")):
                continue
            # What was asked after the text arrived may well quote it, and so is not its source.
            index = bisect_left(self._requests, ahead)
            if index and events[ahead].event_type != "ide.ai.accepted":
                asked = self._requests[index - 1]
                under_way = asked < position or (by_agent and ms[asked] - ms[position] <= CLOCK_MS)
            else:
                under_way = ms[ahead] - ms[position] <= CLOCK_MS
            if under_way:
                self.answered(ahead, events[ahead])
