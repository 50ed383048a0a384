"""Scores debugging: whether each failed run was followed by a fix, and how much of the fix was the candidate's."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import Literal, NamedTuple

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.prompts import Prompt
from workprint.analysis.facts.runs import Run
from workprint.analysis.wording import counted, times
from workprint.contract.results import Dimension

# How a series of failed runs was dealt with.
Remedy = Literal["own", "advised", "described", "relayed", "took_code", "tried", "left"]

CREDIT: dict[Remedy, float] = {
    # Fixed by the candidate's own change.
    "own": 1.0,
    # The same, after asking the AI. Asking costs nothing, but a reviewer should know of it.
    "advised": 1.0,
    # Fixed by the AI, after the candidate said what was wrong.
    "described": 0.85,
    # Fixed by the AI, after the candidate pasted the failure to it.
    "relayed": 0.5,
    # Fixed by code from an AI or from outside, with no prompt about the failure.
    "took_code": 0.3,
    # Changed, and never seen to pass.
    "tried": 0.3,
    # No lasting change followed, and it was never seen to pass.
    "left": 0.0,
}
_REMEDY_PHRASES: dict[Remedy, str] = {
    "own": "fixed by the candidate's own change",
    "advised": "fixed by hand, once the candidate had asked the AI",
    "described": "fixed by the AI, once the candidate had described the fault",
    "relayed": "fixed by the AI, once the failure had been pasted to it",
    "took_code": "fixed by taking other code",
    "tried": "worked on but not seen to pass",
    "left": "left as it was",
}

# An error as a traceback or pytest names it. The source lines that they quote are indented, and so do not match.
_FAULT = re.compile(
    r"^(?:E +|(?:FAILED|ERROR) \S+ - )?(?:\w+\.)*(\w*(?:Error|Exception)|assert|Failed)\b", re.MULTILINE
)
_STUB_ERRORS = {"NotImplementedError", "NotImplementedException"}
# Only the end of a run's output is read, since that is where the failures are listed.
REPORT_TAIL_CHARS = 8000


class Episode(NamedTuple):
    """The runs that failed one after another, and the run that passed at last."""

    failures: list[Run]
    passing_run: Run | None
    remedy: Remedy


def debugging(facts: SessionFacts, episodes: list[Episode]) -> Dimension:
    if not episodes and facts.unseen_runs:
        return Dimension(None, [], "No failure was seen through to its end, and some runs may have gone unseen.")
    if not episodes:
        return Dimension(None, [], "No failure called for a fix.")
    alike = ([episode for episode in episodes if episode.remedy == remedy] for remedy in CREDIT)
    reason = " ".join(map(_describe, filter(None, alike)))
    evidence = facts.evidence(
        run.end_position for episode in episodes for run in (episode.failures[0], episode.passing_run) if run
    )
    return Dimension(100 * fmean(CREDIT[episode.remedy] for episode in episodes), evidence, reason)


def _describe(alike: list[Episode]) -> str:
    runs = counted(sum(len(episode.failures) for episode in alike), "failed run")
    when = f"After {runs}" if len(alike) == 1 else f"{times(len(alike)).capitalize()}, after {runs} in all"
    return f"{when}, the code was {_REMEDY_PHRASES[alike[0].remedy]}."


def find_episodes(facts: SessionFacts) -> list[Episode]:
    """Each series of failed runs and how it ended. One that passed again with no lasting change is left out."""
    streaks = list(_streaks(facts))
    changes = _Changes(facts) if streaks else None
    return [
        Episode(failures, passing_run, remedy)
        for failures, passing_run in streaks
        if changes and (remedy := changes.remedy(failures, passing_run))
    ]


def _streaks(facts: SessionFacts) -> Iterator[tuple[list[Run], Run | None]]:
    """Yields each series of failed runs with the run that ended it by passing, if any.

    A repeat failure on unchanged code is not counted, unless it is the first failing test run of the series.
    """
    after_change = {run.position for _, run in facts.runs_after_edits}
    failures: list[Run] = []
    has_edited = False
    # Once a test run has failed, only a passing test run ends the series. Just running the program does not.
    has_failed_test = False
    for run in facts.own_runs:
        # A run on another branch says nothing about this work.
        if facts.saves.is_other_version(run.position):
            continue
        # Tests that fail on the untouched starter are the task, not a fault.
        has_edited = has_edited or run.position in after_change
        shows_something_new = run.position in after_change or (run.is_test and not has_failed_test)
        # A run with no known outcome is never a failure. If it is inconclusive, it even counts as a pass.
        if run.passed is False and has_edited and shows_something_new:
            failures.append(run)
            has_failed_test = has_failed_test or run.is_test
        elif run.counts_as_passed and failures and (run.is_test or not has_failed_test):
            if faults := [failure for failure in failures if not _failed_only_on_stubs(failure)]:
                yield faults, run
            failures, has_failed_test = [], False
    # A failure that may have been fixed out of sight is not held against anyone. Edits are always seen, so one that no
    # change followed was not fixed.
    if failures and not (facts.may_have_run_unseen(failures[-1].position) and facts.changed_since(failures[-1])):
        yield failures, None


def _failed_only_on_stubs(run: Run) -> bool:
    """Whether every failure was a not-implemented error. Filling in a stub is the task, not debugging."""
    faults = set(_FAULT.findall(run.output[-REPORT_TAIL_CHARS:]))
    return bool(faults) and faults <= _STUB_ERRORS


class _Changes:
    """Looks up what changed in the code between a failure and its fix, to decide who fixed it."""

    def __init__(self, facts: SessionFacts) -> None:
        self._facts = facts
        self._own_positions = sorted(line.last_position for line in facts.lines if line.own)
        self._taken_positions = _lasting_taken_positions(facts)
        self._prompts = [prompt for prompt in facts.prompts if prompt.is_substantive]
        self._revision_positions = [revision.position for revision in facts.revisions]
        # For each revision, by its position: the position at which the file was first saved with that text.
        self._first_saved: dict[int, int] = {}
        firsts: dict[tuple[str | None, str | int], int] = {}
        for position in self._revision_positions:
            event = facts.timeline.events[position]
            self._first_saved[position] = firsts.setdefault((event.path, event.payload.sha256 or position), position)

    def remedy(self, failures: list[Run], passing_run: Run | None) -> Remedy | None:
        """How the failures were dealt with, or None if the code passed again without a lasting change."""
        start, last_failure = failures[0].position, failures[-1].position
        end = len(self._facts.timeline.events) if passing_run is None else passing_run.position
        lasting_change = _between(self._own_positions, start, end) or _between(self._taken_positions, start, end)
        if passing_run is None:
            return "tried" if lasting_change else "left"
        # A fix may be a deletion, or be replaced later, and so show only in what was saved.
        if not lasting_change and not self._saved_new_code(start, end):
            return None
        taken = _between(self._taken_positions, last_failure, end)
        prompts = self._prompts_between(start, end)
        if not taken or _between(self._own_positions, taken[-1], end):
            return "advised" if prompts else "own"
        asked = [prompt for prompt in prompts if prompt.turn.taken_texts or prompt.is_specific]
        if any(prompt.is_specific for prompt in asked):
            return "described"
        return "relayed" if asked else "took_code"

    def _prompts_between(self, start: int, end: int) -> list[Prompt]:
        start_index = bisect_left(self._prompts, start, key=lambda prompt: prompt.turn.position)
        end_index = bisect_left(self._prompts, end, key=lambda prompt: prompt.turn.position)
        return self._prompts[start_index:end_index]

    def _saved_new_code(self, start: int, end: int) -> bool:
        saved = self._facts.revisions[
            bisect_right(self._revision_positions, start) : bisect_left(self._revision_positions, end)
        ]
        last = next((revision for revision in reversed(saved) if revision.changes_code), None)
        return last is not None and self._first_saved[last.position] > start


def _lasting_taken_positions(facts: SessionFacts) -> list[int]:
    """The positions at which code was taken. Another branch's code, which came and went again, fixed nothing."""
    trips = defaultdict(list)
    for trip in facts.replay.round_trips:
        trips[trip.path].append(range(trip.replaced_position, trip.restored_position))
    return [
        taken_text.position
        for taken_text in facts.taken_texts
        # Text with a `via` was pasted, applied, retyped or written by an agent, so no change of branch brought it.
        if taken_text.via or not any(taken_text.position in trip for trip in trips[taken_text.path])
    ]


def _between(positions: list[int], start: int, end: int) -> list[int]:
    return positions[bisect_right(positions, start) : bisect_left(positions, end)]
