"""Picks the five to ten moments of a session that a reviewer should look at first."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

from msgspec import Struct

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.runs import Run
from workprint.analysis.rubric import Assessment
from workprint.analysis.rubric.verification import lines_never_run
from workprint.analysis.story.sentences import origin_text, outcome_text
from workprint.analysis.wording import clipped, counted

Kind = Literal["start", "edit", "prompt", "question", "taken", "unrun", "correction", "failure", "fix", "run", "end"]

MIN_MOMENTS, MAX_MOMENTS = 5, 10
MAX_DETAIL_CHARS = 140
# An insertion shorter than this, about three lines, is too small to be a key moment.
MIN_TAKEN_CHARS = 120

_ARRIVAL = {"applied": "applied", "pasted": "pasted", "retyped": "retyped", "agent": "written by an agent"}

_FIXED = {"own": "Fixed by their own change", "advised": "Fixed by hand, after asking"}


class Moment(Struct):
    ms: float
    # The index of its event in the timeline.
    position: int
    event_id: str
    kind: Kind
    title: str
    detail: str
    path: str | None


class _MomentChoice(NamedTuple):
    position: int
    kind: Kind
    title: str
    detail: str = ""


def key_moments(facts: SessionFacts, assessment: Assessment) -> list[Moment]:
    """The key moments in order of time. A very short session may have fewer than five."""
    picks: dict[int, _MomentChoice] = {}
    for limit, candidates in (
        (MAX_MOMENTS, chain(_first_of_each_kind(facts, assessment), _further_moments(facts, assessment))),
        (MIN_MOMENTS, _fallback_moments(facts)),
    ):
        for pick in candidates:
            if len(picks) >= limit:
                break
            picks.setdefault(pick.position, pick)
    timeline = facts.timeline
    return [
        Moment(
            timeline.ms[at],
            at,
            timeline.events[at].event_id,
            kind,
            title,
            clipped(detail, MAX_DETAIL_CHARS),
            timeline.events[at].path,
        )
        for at, kind, title, detail in sorted(picks.values())
    ]


def _first_of_each_kind(facts: SessionFacts, assessment: Assessment) -> Iterator[_MomentChoice]:
    """One moment of each kind, the most important kind first."""
    if never := [line for line in lines_never_run(facts) if line.taken and not line.corrected]:
        first = min(never, key=lambda line: line.last_position)
        what = "AI code" if first.taken and first.taken.origin == "ai" else "Outside code"
        later = sum(line.last_position > first.last_position for line in never)
        detail = f"{counted(len(never) - later, 'line')} {origin_text(first)}"
        detail += f", and {later:,} more taken later" * bool(later)
        yield _MomentChoice(first.last_position, "unrun", f"{what} that the candidate never ran", detail)
    for turn in facts.conversation.turns[:1]:
        yield _MomentChoice(turn.position, "prompt", "First prompt", turn.text)
    yield from list(_arrivals(facts))[:1]
    for episode in assessment.episodes[:1]:
        yield _run(episode.failures[0], "failure", "First failure")
    yield from list(_fixes(assessment))[-1:]
    for line in [line for line in facts.lines if line.corrected][:1]:
        yield _MomentChoice(line.last_position, "correction", "Changed taken code by hand", line.text)
    yield from list(_questions(facts))[:1]
    for line in sorted((line for line in facts.lines if line.taken is None), key=lambda line: line.last_position)[:1]:
        yield _MomentChoice(line.last_position, "edit", "First own line that they kept", line.text)
    for run in facts.own_runs[-1:]:
        yield _run(
            run,
            "run",
            f"Last {'recorded ' * bool(facts.unseen_runs)}{'test run' if run.is_test else 'run'} {outcome_text(run)}",
        )


def _further_moments(facts: SessionFacts, assessment: Assessment) -> Iterator[_MomentChoice]:
    yield from _questions(facts)
    yield from _arrivals(facts)
    yield from _fixes(assessment)
    for episode in assessment.episodes:
        for run in episode.failures:
            yield _run(run, "failure", "Failed again")
    for turn in facts.conversation.turns:
        if turn.taken_texts:
            yield _MomentChoice(turn.position, "prompt", "Asked for more code", turn.text)


def _fallback_moments(facts: SessionFacts) -> Iterator[_MomentChoice]:
    """Ordinary moments, used only when the session has too few notable ones."""
    for run in facts.own_runs[:1]:
        yield _run(run, "run", "First run")
    if edits := facts.replay.edits.positions:
        for position, name in ((edits[0], "First edit"), (edits[-1], "Last edit")):
            yield _MomentChoice(position, "edit", name, facts.timeline.events[position].path or "")
    if facts.timeline.events:
        yield _MomentChoice(len(facts.timeline.events) - 1, "end", "End of the recording")
        yield _MomentChoice(0, "start", "Start of the recording")
    for version in facts.replay.versions[-1:]:
        yield _MomentChoice(version.position, "edit", "Last save", version.path)


def _arrivals(facts: SessionFacts) -> Iterator[_MomentChoice]:
    """The large insertions of AI or external text, the largest first."""
    for taken_text in sorted(facts.taken_texts, key=lambda taken_text: -taken_text.chars):
        if taken_text.chars >= MIN_TAKEN_CHARS:
            what = "AI code" if taken_text.origin == "ai" else "Outside text"
            title = f"{what} {'probably ' * taken_text.probable}{_ARRIVAL.get(taken_text.via or '', 'added')}"
            kept = (
                "all"
                if taken_text.surviving >= taken_text.chars
                else f"{taken_text.surviving:,}"
                if taken_text.surviving
                else "none"
            )
            detail = f"{taken_text.chars:,} characters in {taken_text.path}, {kept} kept"
            yield _MomentChoice(taken_text.last_position, "taken", title, detail)


def _questions(facts: SessionFacts) -> Iterator[_MomentChoice]:
    for prompt in facts.prompts:
        if prompt.is_substantive and not prompt.turn.taken_texts:
            yield _MomentChoice(prompt.turn.position, "question", "Asked, and took no code", prompt.turn.text)


def _fixes(assessment: Assessment) -> Iterator[_MomentChoice]:
    for episode in assessment.episodes:
        if episode.passing_run:
            yield _run(episode.passing_run, "fix", _FIXED.get(episode.remedy, "Fixed with taken code"))


def _run(run: Run, kind: Kind, title: str) -> _MomentChoice:
    # A test report or a traceback ends with its verdict. A program's last line means nothing by itself.
    report = run.output if run.is_test or run.passed is False else ""
    last_line = report.rstrip().rpartition("\n")[2].strip("= ")
    return _MomentChoice(run.end_position, kind, title, ": ".join(filter(None, [clipped(run.command, 50), last_line])))
