"""Writes the summary of a session: a few plain sentences on how the work was done, each with its evidence."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.lines import Line
from workprint.analysis.facts.runs import Run
from workprint.analysis.rubric import Assessment
from workprint.analysis.rubric.debugging import Remedy
from workprint.analysis.rubric.verification import lines_never_run
from workprint.analysis.wording import counted, duration_text, listed, times
from workprint.contract.results import Intent

TextAndEvidence = tuple[str, Iterable[int]] | None

_VIA_PHRASES = {
    "applied": "applied from the AI",
    "pasted": "pasted from the AI",
    "retyped": "retyped from the AI",
    "agent": "written by an AI agent",
}
_INTENT_PHRASES: dict[Intent, str] = {
    "solution": "for code",
    "debugging": "about a failure",
    "clarification": "to understand something",
    "review": "for a check",
}
_REMEDY_PHRASES: dict[Remedy, str] = {
    "own": "they fixed it themselves",
    "advised": "they asked the AI, then made the fix by hand",
    "described": "they described it to the AI and took its fix",
    "relayed": "they pasted the failure to the AI and took its fix",
    "took_code": "they replaced the code with code from elsewhere",
    "tried": "they changed the code, but it was not seen to pass",
    "left": "they left it",
}


class Sentence(Struct):
    text: str
    evidence: list[str]


def summary(facts: SessionFacts, assessment: Assessment) -> list[Sentence]:
    sentences = [
        _authorship(facts),
        _prompting(facts),
        _handling(facts, assessment),
        _running(facts),
        _fixing(assessment),
    ]
    return [Sentence(text, facts.evidence(positions)) for text, positions in filter(None, sentences)]


def origin_text(line: Line) -> str:
    if line.taken is None:
        return "typed by the candidate"
    if line.taken.origin == "ai":
        return ("probably " if line.taken.probable else "") + _VIA_PHRASES.get(
            line.taken.via or "", "taken from the AI"
        )
    if line.taken.source_position is not None:
        return "pasted from a web page"
    return f"{'pasted' if line.taken.via == 'pasted' else 'added'} from a source that was not recorded"


def outcome_text(run: Run) -> str:
    """How the run ended, in words. Only a test is said to pass, since a program that exits with 0 may be wrong."""
    success = "passed" if run.is_test else "ended without an error"
    return {True: success, False: "failed", None: "has no recorded outcome"}[run.passed]


def _authorship(facts: SessionFacts) -> TextAndEvidence:
    length = duration_text(facts.timeline.duration_ms / 1000)
    if not facts.lines:
        added = "text that does not read as code" if facts.noise_weight else "no code"
        return f"In {length}, the candidate added {added}.", ()
    ways = Counter(map(origin_text, facts.lines)).most_common()
    firsts = {origin_text(line): line.last_position for line in reversed(facts.lines)}.values()
    if any(not line.number for line in facts.lines):
        return f"In {length}, code was {listed([way for way, _ in ways])}. Its lines were not recorded.", firsts
    added = (
        f"In {length}, {counted(len(facts.lines), 'line')} of code {'was' if len(facts.lines) == 1 else 'were'} added"
    )
    if len(ways) == 1:
        return f"{added}, {'all ' if len(facts.lines) > 1 else ''}{ways[0][0]}.", firsts
    return f"{added}: {listed([f'{lines:,} {way}' for way, lines in ways])}.", firsts


def _prompting(facts: SessionFacts) -> TextAndEvidence:
    turns = facts.conversation.turns
    if not turns:
        return "No prompt to an AI was recorded.", ()
    wanted = [
        f"{times(n)} {_INTENT_PHRASES[intent]}"
        for intent, n in Counter(facts.intents).most_common()
        if intent in _INTENT_PHRASES
    ]
    took = "" if facts.conversation.taken else ", and took no code from it"
    detail = f" ({listed(wanted)})" if wanted else ""
    if len(wanted) == 1 and len(set(facts.intents)) == 1:
        detail = f", {'each time ' * (len(turns) > 1)}{_INTENT_PHRASES[facts.intents[0]]}"
    return f"They prompted the AI {times(len(turns))}{detail}{took}.", (turn.position for turn in turns)


def _handling(facts: SessionFacts, assessment: Assessment) -> TextAndEvidence:
    taken = [line for line in facts.lines if line.taken]
    if not taken:
        return None
    corrected = [line.last_position for line in taken if line.corrected]
    asked = {act.position for act in assessment.engaged.values()} & {turn.position for turn in facts.conversation.turns}
    acts = [f"asked about it {times(len(asked))}"] * bool(asked)
    if corrected:
        acts.append(f"changed {counted(len(corrected), 'line')} of it by hand")
    elif any(taken_text.reworked for taken_text in facts.replay.taken_texts if taken_text.surviving):
        acts.append("edited it by hand")
    if not acts:
        return "They did not change the code that they took, or ask about any particular part.", [
            taken[0].last_position
        ]
    return f"They worked on the code that they took: they {listed(acts)}.", [*asked, *corrected]


def _running(facts: SessionFacts) -> TextAndEvidence:
    runs, never, unseen = facts.own_runs, lines_never_run(facts), facts.unseen_runs
    if unseen and not runs:
        return (f"Whether they ran the code is not known: {unseen.cause}.", [unseen.position]) if facts.lines else None
    if not runs:
        by_agent = f" The agent ran it {times(len(facts.runs))}." if facts.runs else ""
        return (
            (f"They never ran the code.{by_agent}", (run.end_position for run in facts.runs)) if facts.lines else None
        )
    tests = [run for run in runs if run.is_test]
    last = (tests or runs)[-1]
    ran = listed(
        [f"{what} {times(n)}" for what, n in (("the tests", len(tests)), ("the program", len(runs) - len(tests))) if n]
    )
    which = f"the last {'recorded ' * bool(unseen)}{'test run' if tests else 'run'}"
    outcome = "" if last.passed is None else f", and {which} {outcome_text(last)}"
    after = f" {counted(len(never), 'line')} changed after the last run." if never else ""
    if not never and last.passed is not None and facts.changed_since(last):
        after = " The code changed after that."
    if unseen and unseen.until_position > last.end_position:
        after += f" The code may have run again: {unseen.cause}."
    return f"They ran {ran}{outcome}.{after}", [last.end_position, *(run.end_position for run in runs)]


def _fixing(assessment: Assessment) -> TextAndEvidence:
    episodes = assessment.episodes
    if not episodes:
        return None
    failed = sum(len(episode.failures) for episode in episodes)
    remedies = listed(list(dict.fromkeys(_REMEDY_PHRASES[episode.remedy] for episode in episodes)))
    evidence = (run.end_position for episode in episodes for run in (episode.failures[0], episode.passing_run) if run)
    return f"The code failed {times(failed)}; {remedies}.", evidence
