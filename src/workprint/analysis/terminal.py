"""Pairs the start and end events of terminal commands, and says which commands were running at a given event."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from workprint.analysis.timeline import Timeline
from workprint.contract.events import Payload
from workprint.languages.shell import CommandLine, read_repeated_line

# A file watcher may report a write this long after the command that made it has ended.
WRITE_DELAY_MS = 5_000
# An end event is matched against only this many of the latest starts. An older start is taken to have lost its end.
MAX_RUNNING_COMMANDS = 8


class Execution(Struct, gc=False):
    """One execution of a command line. If only its start or its end was recorded, both have that position."""

    start: int
    end: int
    has_ended: bool
    by_agent: bool
    payload: Payload

    @property
    def line(self) -> CommandLine:
        return read_repeated_line(self.payload.command or "")


class Terminal:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._stream_ends: dict[str | None, int] = {}

    @cached_property
    def executions(self) -> list[Execution]:
        """The candidate's and the agent's, in the order of their starts."""
        return sorted(self._paired(), key=lambda execution: execution.start)

    def running_at(self, position: int) -> Iterator[Execution]:
        """The candidate's commands that may have made a write which was reported at this event."""
        ms, (own, limits, latest_limits) = self._timeline.ms[position], self._write_limits
        for index in reversed(range(bisect_left(own, position, key=lambda execution: execution.start))):
            if latest_limits[index] < ms:
                return
            if limits[index] >= ms:
                yield own[index]

    def last_position(self, execution: Execution) -> int:
        """The last position at which the command may have been running. With no end event, that is its stream's end."""
        if execution.has_ended:
            return execution.end
        events = self._timeline.events
        stream = events[execution.start].stream_id
        if stream not in self._stream_ends:
            positions = reversed(range(len(events)))
            self._stream_ends[stream] = next(at for at in positions if events[at].stream_id == stream)
        return self._stream_ends[stream]

    @cached_property
    def _write_limits(self) -> tuple[list[Execution], list[float], list[float]]:
        """The candidate's commands, the time up to which each may write, and the greatest of those times so far."""
        own = [execution for execution in self.executions if not execution.by_agent]
        limits = [self._timeline.ms[self._last_write(execution)] + WRITE_DELAY_MS for execution in own]
        return own, limits, list(accumulate(limits, max))

    def _last_write(self, execution: Execution) -> int:
        """The position up to which the command may write files. With no end event, only a watching build goes on."""
        if not execution.has_ended and any(c.kind == "build" and c.invocation.watches for c in execution.line.commands):
            return self.last_position(execution)
        return execution.end

    def _paired(self) -> Iterator[Execution]:
        """Pairs each end with the latest start of the same command."""
        events = self._timeline.events
        waiting: list[int] = []
        for position in self._timeline.of("ide.task.started", "ide.task.ended", "ai.tool_result"):
            event_type, ended = events[position].event_type, events[position].payload
            if event_type == "ide.task.started":
                waiting.append(position)
                continue
            by_agent = event_type == "ai.tool_result"
            recent = [] if by_agent else waiting[: -MAX_RUNNING_COMMANDS - 1 : -1]
            start = next((at for at in recent if ended.command in (None, events[at].payload.command)), None)
            if start is None:
                yield Execution(position, position, True, by_agent, ended)
                continue
            del waiting[len(waiting) - 1 - recent.index(start)]
            began = events[start].payload
            task_type = ended.task_type or began.task_type
            both = Payload(command=began.command, task_type=task_type, exit_code=ended.exit_code, output=ended.output)
            yield Execution(start, position, True, False, both)
        for position in waiting:
            yield Execution(position, position, False, False, events[position].payload)
