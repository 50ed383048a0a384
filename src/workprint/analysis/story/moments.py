"""The five to ten moments of a session that tell most."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

from msgspec import Struct

from workprint.analysis.rubric import Assessment
from workprint.analysis.rubric.verification import unrun
from workprint.analysis.story.sentences import how_it_came, how_it_ended
from workprint.analysis.wording import clipped, counted
from workprint.analysis.work import Work
from workprint.analysis.work.runs import Run

Kind = Literal["start", "edit", "prompt", "question", "taken", "unrun", "correction", "failure", "fix", "run", "end"]

FEWEST, MOST = 5, 10
DETAIL_CHARS = 140
# About three lines.
LARGE_CHARS = 120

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


class _Pick(NamedTuple):
    position: int
    kind: Kind
    title: str
    detail: str = ""


def key_moments(work: Work, assessment: Assessment) -> list[Moment]:
    """In order of time. A session with fewer than five events of note has fewer."""
    picks: dict[int, _Pick] = {}
    for limit, candidates in (
        (MOST, chain(_telling(work, assessment), _more(work, assessment))),
        (FEWEST, _plain(work)),
    ):
        for pick in candidates:
            if len(picks) >= limit:
                break
            picks.setdefault(pick.position, pick)
    timeline = work.timeline
    return [
        Moment(
            timeline.ms[at],
            at,
            timeline.events[at].event_id,
            kind,
            title,
            clipped(detail, DETAIL_CHARS),
            timeline.events[at].path,
        )
        for at, kind, title, detail in sorted(picks.values())
    ]


def _telling(work: Work, assessment: Assessment) -> Iterator[_Pick]:
    """The first of each kind, the most telling kind first."""
    if never := [line for line in unrun(work) if line.taken and not line.corrected]:
        first = min(never, key=lambda line: line.written)
        what = "AI code" if first.taken and first.taken.origin == "ai" else "Outside code"
        later = sum(line.written > first.written for line in never)
        detail = f"{counted(len(never) - later, 'line')} {how_it_came(first)}"
        detail += f", and {later:,} more taken later" * bool(later)
        yield _Pick(first.written, "unrun", f"{what} that the candidate never ran", detail)
    for turn in work.conversation.turns[:1]:
        yield _Pick(turn.position, "prompt", "First prompt", turn.text)
    yield from list(_arrivals(work))[:1]
    for episode in assessment.episodes[:1]:
        yield _run(episode.failures[0], "failure", "First failure")
    yield from list(_fixes(assessment))[-1:]
    for line in [line for line in work.lines if line.corrected][:1]:
        yield _Pick(line.written, "correction", "Changed taken code by hand", line.text)
    yield from list(_questions(work))[:1]
    for line in sorted((line for line in work.lines if line.taken is None), key=lambda line: line.written)[:1]:
        yield _Pick(line.written, "edit", "First own line that they kept", line.text)
    for run in work.own_runs[-1:]:
        yield _run(
            run,
            "run",
            f"Last {'recorded ' * bool(work.unseen_runs)}{'test run' if run.is_test else 'run'} {how_it_ended(run)}",
        )


def _more(work: Work, assessment: Assessment) -> Iterator[_Pick]:
    yield from _questions(work)
    yield from _arrivals(work)
    yield from _fixes(assessment)
    for episode in assessment.episodes:
        for run in episode.failures:
            yield _run(run, "failure", "Failed again")
    for turn in work.conversation.turns:
        if turn.intakes:
            yield _Pick(turn.position, "prompt", "Asked for more code", turn.text)


def _plain(work: Work) -> Iterator[_Pick]:
    """What fills out a quiet session."""
    for run in work.own_runs[:1]:
        yield _run(run, "run", "First run")
    if edits := work.replay.edits.positions:
        for position, name in ((edits[0], "First edit"), (edits[-1], "Last edit")):
            yield _Pick(position, "edit", name, work.timeline.events[position].path or "")
    if work.timeline.events:
        yield _Pick(len(work.timeline.events) - 1, "end", "End of the recording")
        yield _Pick(0, "start", "Start of the recording")
    for version in work.replay.versions[-1:]:
        yield _Pick(version.position, "edit", "Last save", version.path)


def _arrivals(work: Work) -> Iterator[_Pick]:
    """The largest first."""
    for intake in sorted(work.intakes, key=lambda intake: -intake.chars):
        if intake.chars >= LARGE_CHARS:
            what = "AI code" if intake.origin == "ai" else "Outside text"
            title = f"{what} {'probably ' * intake.probable}{_ARRIVAL.get(intake.via or '', 'added')}"
            kept = (
                "all" if intake.surviving >= intake.chars else f"{intake.surviving:,}" if intake.surviving else "none"
            )
            detail = f"{intake.chars:,} characters in {intake.path}, {kept} kept"
            yield _Pick(intake.last, "taken", title, detail)


def _questions(work: Work) -> Iterator[_Pick]:
    for prompt in work.prompts:
        if prompt.counts and not prompt.turn.intakes:
            yield _Pick(prompt.turn.position, "question", "Asked, and took no code", prompt.turn.text)


def _fixes(assessment: Assessment) -> Iterator[_Pick]:
    for episode in assessment.episodes:
        if episode.fix:
            yield _run(episode.fix, "fix", _FIXED.get(episode.remedy, "Fixed with taken code"))


def _run(run: Run, kind: Kind, title: str) -> _Pick:
    # A test report or a traceback ends with its verdict. A program's last line means nothing by itself.
    report = run.output if run.is_test or run.passed is False else ""
    last_line = report.rstrip().rpartition("\n")[2].strip("= ")
    return _Pick(run.end, kind, title, ": ".join(filter(None, [clipped(run.command, 50), last_line])))
