"""`SessionFacts`: what signals, flags and the rubric know about a session. Each fact is computed on first use.

Throughout this package, a "position" is an event's index in the timeline, never a place in a file.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from workprint.analysis.facts.dead_code import UnreadCallers, dead_lines
from workprint.analysis.facts.focus import FocusPeriod, focus_periods, idle_seconds
from workprint.analysis.facts.generated import generated_insertions
from workprint.analysis.facts.lines import Line, added_lines
from workprint.analysis.facts.prompts import Prompt, read_prompts
from workprint.analysis.facts.revisions import Revision, find_revisions
from workprint.analysis.facts.rhythm import Rhythm, rhythm_of
from workprint.analysis.facts.runs import Run, RunLog, UnseenRuns, find_runs
from workprint.analysis.facts.saves import Saves
from workprint.analysis.facts.turns import Conversation, read_conversation
from workprint.analysis.intents import classify
from workprint.analysis.lateness import LateArrivals
from workprint.analysis.origins.units import to_units
from workprint.analysis.replay import replay
from workprint.analysis.replay.kinds import inserted_texts
from workprint.analysis.replay.model import FinalFile, Replay, TakenText
from workprint.analysis.terminal import Terminal
from workprint.analysis.timeline import Timeline, build_timeline
from workprint.contract.events import Payload, Source
from workprint.contract.records import Record, SessionContext
from workprint.contract.results import Intent, Origin
from workprint.languages.registry import is_source
from workprint.languages.source import Answer, Excerpt, SourceFile, Text

# The most events that are cited for one signal, flag or score.
MAX_EVIDENCE_EVENTS = 8


@dataclass
class SessionFacts:
    timeline: Timeline
    replay: Replay

    @classmethod
    def of(cls, record: Record) -> Self:
        timeline = build_timeline(record)
        return cls(timeline, replay(timeline))

    @property
    def context(self) -> SessionContext:
        return self.timeline.context

    @property
    def session_id(self) -> str:
        return self.context.session_id or (self.timeline.events[0].session_id if self.timeline.events else "")

    @property
    def missing_streams(self) -> list[Source]:
        return sorted(set(self.context.required_streams) - self.source_mix.keys())

    @cached_property
    def late(self) -> LateArrivals:
        return LateArrivals(self.timeline, self.replay)

    def payload(self, position: int) -> Payload:
        return self.timeline.events[position].payload

    def seconds_at(self, position: int) -> float:
        return self.timeline.ms[position] / 1000

    def evidence(self, positions: Iterable[int]) -> list[str]:
        """The event ids of the first few different positions given, in the order in which they happened."""
        chosen: set[int] = set()
        for position in positions:
            chosen.add(position)
            if len(chosen) == MAX_EVIDENCE_EVENTS:
                break
        return [self.timeline.events[position].event_id for position in sorted(chosen)]

    @cached_property
    def source_mix(self) -> dict[Source, int]:
        mix: defaultdict[Source, int] = defaultdict(int)
        for stream in self.timeline.streams:
            mix[stream.source] += len(stream.events)
        return dict(mix)

    # Editing

    @cached_property
    def rhythm(self) -> Rhythm:
        return rhythm_of(self.replay.edits)

    @cached_property
    def revisions(self) -> list[Revision]:
        return find_revisions(self.timeline, self.replay)

    # The final code

    @cached_property
    def sources(self) -> dict[str, FinalFile]:
        """The final source files, except those in which all new text came from a code generator."""
        generated = {path for path, _ in self._generated}
        return {
            path: file
            for path, file in self.replay.files.items()
            if is_source(path) and not (path in generated and self._is_all_generated(path, file))
        }

    @cached_property
    def _generated(self) -> set[tuple[str, int]]:
        return generated_insertions(self.timeline, self.terminal, self.replay)

    def _is_all_generated(self, path: str, file: FinalFile) -> bool:
        new = (each for each in file.segments if each.nonblank_chars and each.origin != "starter")
        return all((path, each.position) in self._generated for each in new)

    @cached_property
    def taken_texts(self) -> list[TakenText]:
        """The insertions of AI and external text, apart from what a code generator wrote."""
        return [each for each in self.replay.taken_texts if (each.path, each.position) not in self._generated]

    @cached_property
    def changed(self) -> dict[str, FinalFile]:
        """The source files that hold anything but starter text."""
        return {
            path: file
            for path, file in self.sources.items()
            if any(chars for origin, chars in file.result.chars_by_origin.items() if origin != "starter")
        }

    @cached_property
    def code_by_origin(self) -> dict[Origin, int]:
        chars: Counter[Origin] = Counter()
        for file in self.changed.values():
            chars.update(file.result.chars_by_origin)
        return dict(chars)

    @cached_property
    def added_chars(self) -> int:
        return sum(chars for origin, chars in self.code_by_origin.items() if origin != "starter")

    @cached_property
    def _starters(self) -> dict[str, SourceFile]:
        starters = {}
        for path, file in self.sources.items():
            if text := self.replay.starters.get(path):
                starters[path] = file.source if text == file.text else SourceFile(path, to_units(text))
        return starters

    @cached_property
    def _all_lines(self) -> list[Line]:
        provided_texts: defaultdict[str, dict[str, tuple[Text, TakenText | None]]] = defaultdict(dict)
        for path, starter in self._starters.items():
            provided_texts[path][starter.text] = starter, None
        for taken_text in self.replay.taken_texts:
            payload = self.payload(
                taken_text.source_position
                if taken_text.via == "retyped" and taken_text.source_position
                else taken_text.position
            )
            whole = payload.response_text or payload.text or payload.content
            text = to_units(whole or "\n".join(inserted_texts(payload)))
            source = Answer(text) if payload.response_text else Excerpt(taken_text.path, text)
            provided_texts[taken_text.path].setdefault(text, (source, taken_text))
        return added_lines(
            self.sources, {path: list(texts.values()) for path, texts in provided_texts.items() if any(texts)}
        )

    @cached_property
    def lines(self) -> list[Line]:
        """The added lines that count as code."""
        lines = [line for line in self._all_lines if line.weight and not line.noise and not self._is_generated(line)]
        # Unused typed code is dropped so that it cannot inflate the candidate's share against AI or external code. If
        # there is no such code, there is no share to inflate, and every line counts.
        if all(line.taken is None for line in lines):
            return lines
        unread = UnreadCallers(self.replay.unread_paths, self.runs)
        dead = dead_lines(lines, self.sources, self.context.problem_statement, unread)
        return [line for line in lines if (line.path, line.number) not in dead] if dead else lines

    def _is_generated(self, line: Line) -> bool:
        taken = line.taken
        unplaced = taken is not None and taken.origin == "external" and not taken.via and not line.corrected
        if not unplaced:
            return False
        running = self.terminal.running_at(line.first_position)
        return (line.path, line.first_position) in self._generated or any(
            "generator" in each.line.kinds for each in running
        )

    @cached_property
    def noise_weight(self) -> int:
        return sum(line.weight for line in self._all_lines if line.noise)

    # Runs, the AI and window focus

    @cached_property
    def terminal(self) -> Terminal:
        return Terminal(self.timeline)

    @cached_property
    def saves(self) -> Saves:
        return Saves(self.timeline, self.replay)

    @cached_property
    def _run_log(self) -> RunLog:
        texts = {path: file.text for path, file in self.sources.items()}
        return find_runs(self.timeline, self.terminal, self.saves, texts, set(self.changed))

    @property
    def runs(self) -> list[Run]:
        return self._run_log.runs

    @property
    def unseen_runs(self) -> UnseenRuns | None:
        return self._run_log.unseen

    def may_have_run_unseen(self, position: int) -> bool:
        """Whether a run that the record does not show may have followed this event."""
        return self.unseen_runs is not None and position < self.unseen_runs.until_position

    def changed_since(self, run: Run) -> bool:
        """Whether the final code may differ from what this run saw, by more than comments and spacing."""
        deleted = (self.timeline.events[at].path for at in self.timeline.of("ide.file.deleted") if at > run.position)
        if any(path and is_source(path) and path not in self.sources for path in deleted):
            return True
        unseen_edits = {
            path: edit
            for path, edit in self.replay.edits.last_in.items()
            if is_source(path) and self.saves.saved_at(path, edit) >= run.position
        }
        # A file that was recorded without its text has no revisions to compare.
        return any(path in self.sources and self.sources[path].text is None for path in unseen_edits) or any(
            revision.position >= min(run.position, unseen_edits[revision.path]) and revision.changes_code
            for revision in reversed(self.revisions)
            if revision.path in unseen_edits
        )

    @cached_property
    def own_runs(self) -> list[Run]:
        return [run for run in self.runs if not run.by_agent]

    @cached_property
    def runs_after_edits(self) -> list[tuple[int, Run]]:
        """(edit position, run) for each own run that follows a saved edit. The edit is the first since the last run."""
        found, previous_run = [], -1
        for run in self.own_runs:
            if not self.saves.is_other_version(run.position):
                if saves := self.saves.changes_between(previous_run - 1, run.position):
                    edit = self.replay.edits.between(previous_run, run.position)
                    found.append((saves[0] if edit is None else edit, run))
                previous_run = run.position
        return found

    @cached_property
    def intents(self) -> list[Intent]:
        return [classify(turn.text) for turn in self.conversation.turns]

    @cached_property
    def conversation(self) -> Conversation:
        return read_conversation(self.timeline, self.replay.taken_texts)

    @cached_property
    def prompts(self) -> list[Prompt]:
        versions = {*self._starters.values(), *(file.source for file in self.sources.values())}
        return read_prompts(self.timeline, self.conversation.turns, self.intents, versions, self.runs)

    @cached_property
    def unread_answers(self) -> list[float]:
        """The times at which the browser's recorder missed some or all of an answer."""
        events = self.timeline.events
        unanswered = [
            t.position for t in self.conversation.turns if not t.responses and events[t.position].source == "browser"
        ]
        return sorted(self.timeline.ms[at] for at in [*self.timeline.of("browser.ai.capture_partial"), *unanswered])

    @cached_property
    def focus(self) -> list[FocusPeriod]:
        return focus_periods(self.timeline)

    @cached_property
    def idle_seconds(self) -> float:
        return idle_seconds(self.timeline, self.rhythm.times)
