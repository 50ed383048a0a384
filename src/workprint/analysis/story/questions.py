"""Suggests questions for a follow-up interview, each about one line of the final code."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from msgspec import Struct

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.lines import Line
from workprint.analysis.rubric import Assessment
from workprint.analysis.rubric.debugging import Episode
from workprint.analysis.rubric.verification import lines_never_run
from workprint.analysis.story.sentences import origin_text
from workprint.analysis.wording import clipped

MAX_QUESTIONS = 4
MAX_CODE_CHARS = 200

# Patterns that make a line worth asking about, the best first. Each has a question for taken code and one for typed
# code.
_TOPICS = [
    (re.compile(pattern), taken, own)
    for pattern, taken, own in (
        (
            r"\bre\.\w+\(|RegExp|Regex",
            "What does this pattern match? Give an input that it handles badly.",
            "How did you arrive at this pattern, and which inputs did you leave out?",
        ),
        (
            r"\bsort|most_common|order by",
            "What order does this give, and what happens when two items tie?",
            "Why did you order it this way, and what would you change for a very large input?",
        ),
        (
            r"\b(except|catch|rescue)\b",
            "Which failures does this handle, and which would get past it?",
            "How did you decide which failures to handle here?",
        ),
        (
            r"\bopen\(|read_?(text|file)",
            "What can go wrong when this reads the file, and what would the user see?",
            "What did you assume about the file, and what would you change if that did not hold?",
        ),
        (
            r"\b(if|elif|while)\b",
            "When is this condition false, and what happens then?",
            "Which case made you add this condition?",
        ),
        (
            r"\bfor\b",
            "What does this loop do when there is nothing to go through? What does it cost on a large input?",
            "How would you test this loop, and what does it cost on a large input?",
        ),
        (
            r"",
            "What does this line do, and what would break without it?",
            "What other way of writing this did you consider?",
        ),
    )
]
_DEBUGGED = "You changed this line while the code was failing. What was wrong, and how did you find out?"
_BOILERPLATE = re.compile(r"\s*(import|from|use|using|package|#include|def|class|fn|func|function)\b|.*__name__")


class Question(Struct):
    """`line` counts from 1 in the final text of `path`. `why` is for the interviewer."""

    text: str
    why: str
    path: str
    line: int
    code: str
    event_id: str


def interview_questions(facts: SessionFacts, assessment: Assessment) -> list[Question]:
    """Taken lines that were never changed or asked about come first, and among those the ones never run."""
    never_run = {id(line) for line in lines_never_run(facts)}
    ranked = sorted(
        (
            (line.own or index in assessment.engaged, id(line) not in never_run, topic, -line.weight, index)
            for index, line, topic in _candidates(facts.lines)
        )
    )
    debugged = next((index for *_, index in ranked if _was_debugged(facts.lines[index], assessment.episodes)), None)
    questions: dict[int, Question] = {}
    for attended, was_run, topic, _weight, index in ranked:
        line = facts.lines[index]
        if topic not in questions and len(questions) < MAX_QUESTIONS:
            why = origin_text(line) + (", then changed by hand" if line.corrected else "")
            if not attended:
                why += ", and never changed or asked about" if was_run else ", and never run, changed or asked about"
            _, of_taken, of_own = _TOPICS[topic]
            questions[topic] = Question(
                text=_DEBUGGED if index == debugged else of_taken if line.taken else of_own,
                why=f"{why[0].upper()}{why[1:]}.",
                path=line.path,
                line=line.number,
                code=clipped(line.text, MAX_CODE_CHARS),
                event_id=facts.timeline.events[line.last_position].event_id,
            )
    return list(questions.values())


def _was_debugged(line: Line, episodes: list[Episode]) -> bool:
    latest = bisect_left(episodes, line.last_position, key=lambda episode: episode.failures[0].end_position)
    fix = episodes[latest - 1].passing_run if latest else None
    return line.own and fix is not None and line.last_position < fix.position


def _candidates(lines: list[Line]) -> Iterator[tuple[int, Line, int]]:
    for index, line in enumerate(lines):
        code = line.text[:MAX_CODE_CHARS]
        if code and not _BOILERPLATE.match(code):
            yield index, line, next(topic for topic, (pattern, *_) in enumerate(_TOPICS) if pattern.search(code))
