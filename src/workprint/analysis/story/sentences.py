"""A few plain sentences that say how the work was done."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from workprint.analysis.rubric import Assessment
from workprint.analysis.rubric.debugging import Remedy
from workprint.analysis.rubric.verification import unrun
from workprint.analysis.wording import counted, lasting, listed, times
from workprint.analysis.work import Work
from workprint.analysis.work.lines import Line
from workprint.analysis.work.runs import Run
from workprint.contract.results import Intent

Told = tuple[str, Iterable[int]] | None

_ARRIVED = {
    "applied": "applied from the AI",
    "pasted": "pasted from the AI",
    "retyped": "retyped from the AI",
    "agent": "written by an AI agent",
}
_WANTED: dict[Intent, str] = {
    "solution": "for code",
    "debugging": "about a failure",
    "clarification": "to understand something",
    "review": "for a check",
}
_REMEDIED: dict[Remedy, str] = {
    "own": "they fixed it themselves",
    "advised": "they asked the AI, then made the fix by hand",
    "described": "they described it to the AI and took its fix",
    "relayed": "they pasted the failure to the AI and took its fix",
    "delegated": "they replaced the code with code from elsewhere",
    "tried": "they changed the code, but it was not seen to pass",
    "left": "they left it",
}


class Sentence(Struct):
    text: str
    evidence: list[str]


def summary(work: Work, assessment: Assessment) -> list[Sentence]:
    told = [_authorship(work), _prompting(work), _handling(work, assessment), _running(work), _fixing(assessment)]
    return [Sentence(text, work.evidence(positions)) for text, positions in filter(None, told)]


def how_it_came(line: Line) -> str:
    if line.taken is None:
        return "typed by the candidate"
    if line.taken.origin == "ai":
        return ("probably " if line.taken.probable else "") + _ARRIVED.get(line.taken.via or "", "taken from the AI")
    if line.taken.source is not None:
        return "pasted from a web page"
    return f"{'pasted' if line.taken.via == 'pasted' else 'added'} from a source that was not recorded"


def how_it_ended(run: Run) -> str:
    """Only tests pass: a program that exits with 0 may still be wrong."""
    well = "passed" if run.is_test else "ended without an error"
    return {True: well, False: "failed", None: "has no recorded outcome"}[run.passed]


def _authorship(work: Work) -> Told:
    length = lasting(work.timeline.duration_ms / 1000)
    if not work.lines:
        added = "text that does not read as code" if work.noise_weight else "no code"
        return f"In {length}, the candidate added {added}.", ()
    ways = Counter(map(how_it_came, work.lines)).most_common()
    firsts = {how_it_came(line): line.written for line in reversed(work.lines)}.values()
    if any(not line.number for line in work.lines):
        return f"In {length}, code was {listed([way for way, _ in ways])}. Its lines were not recorded.", firsts
    added = f"In {length}, {counted(len(work.lines), 'line')} of code {'was' if len(work.lines) == 1 else 'were'} added"
    if len(ways) == 1:
        return f"{added}, {'all ' if len(work.lines) > 1 else ''}{ways[0][0]}.", firsts
    return f"{added}: {listed([f'{lines:,} {way}' for way, lines in ways])}.", firsts


def _prompting(work: Work) -> Told:
    turns = work.conversation.turns
    if not turns:
        return "No prompt to an AI was recorded.", ()
    wanted = [f"{times(n)} {_WANTED[intent]}" for intent, n in Counter(work.intents).most_common() if intent in _WANTED]
    took = "" if work.conversation.taken else ", and took no code from it"
    detail = f" ({listed(wanted)})" if wanted else ""
    if len(wanted) == 1 and len(set(work.intents)) == 1:
        detail = f", {'each time ' * (len(turns) > 1)}{_WANTED[work.intents[0]]}"
    return f"They prompted the AI {times(len(turns))}{detail}{took}.", (turn.position for turn in turns)


def _handling(work: Work, assessment: Assessment) -> Told:
    taken = [line for line in work.lines if line.taken]
    if not taken:
        return None
    corrected = [line.written for line in taken if line.corrected]
    asked = {act.position for act in assessment.engaged.values()} & {turn.position for turn in work.conversation.turns}
    acts = [f"asked about it {times(len(asked))}"] * bool(asked)
    if corrected:
        acts.append(f"changed {counted(len(corrected), 'line')} of it by hand")
    elif any(intake.reworked for intake in work.replay.intakes if intake.surviving):
        acts.append("edited it by hand")
    if not acts:
        return "They did not change the code that they took, or ask about any particular part.", [taken[0].written]
    return f"They worked on the code that they took: they {listed(acts)}.", [*asked, *corrected]


def _running(work: Work) -> Told:
    runs, never, unseen = work.own_runs, unrun(work), work.unseen_runs
    if unseen and not runs:
        return (f"Whether they ran the code is not known: {unseen.cause}.", [unseen.position]) if work.lines else None
    if not runs:
        by_agent = f" The agent ran it {times(len(work.runs))}." if work.runs else ""
        return (f"They never ran the code.{by_agent}", (run.end for run in work.runs)) if work.lines else None
    tests = [run for run in runs if run.is_test]
    last = (tests or runs)[-1]
    ran = listed(
        [f"{what} {times(n)}" for what, n in (("the tests", len(tests)), ("the program", len(runs) - len(tests))) if n]
    )
    which = f"the last {'recorded ' * bool(unseen)}{'test run' if tests else 'run'}"
    outcome = "" if last.passed is None else f", and {which} {how_it_ended(last)}"
    after = f" {counted(len(never), 'line')} changed after the last run." if never else ""
    if not never and last.passed is not None and work.changed_since(last):
        after = " The code changed after that."
    if unseen and unseen.until > last.end:
        after += f" The code may have run again: {unseen.cause}."
    return f"They ran {ran}{outcome}.{after}", [last.end, *(run.end for run in runs)]


def _fixing(assessment: Assessment) -> Told:
    episodes = assessment.episodes
    if not episodes:
        return None
    failed = sum(len(episode.failures) for episode in episodes)
    remedies = listed(list(dict.fromkeys(_REMEDIED[episode.remedy] for episode in episodes)))
    evidence = (run.end for episode in episodes for run in (episode.failures[0], episode.fix) if run)
    return f"The code failed {times(failed)}; {remedies}.", evidence
