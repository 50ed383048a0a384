"""What each prompt names: in the task, in the code, in a run's output, and beyond them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from msgspec import Struct

from workprint.analysis.timeline import Timeline
from workprint.analysis.work import syntax
from workprint.analysis.work.runs import Run
from workprint.analysis.work.terms import Speller, terms, words
from workprint.analysis.work.turns import Turn

# This many words in a row from the task statement were copied, not composed.
COPIED_WORDS = 5
# A shorter line, such as `else:`, matches the code by chance.
QUOTED_LINE_CHARS = 12
# Names from the task alone put a prompt on the subject only when there are this many: the task's title has about three.
TASK_TERMS = 4
# Enough of any prompt, answer or report to see what it is about.
READ_CHARS = 8000

# An identifier that is written as one: in backticks, called, dotted, or made of several words.
_AS_CODE = re.compile(r"`(\w+)|\b(\w++)(?=\(|\.\w)|(?<=\w\.)(\w+)|\b([A-Za-z]++[_\d]\w*|[a-z]++[A-Z]\w*)", re.ASCII)


class Prompt(Struct):
    turn: Turn
    words: list[str]
    # Terms, in the candidate's own words, that are in the task, the code or a run's output.
    named: set[str]
    # Terms that the task does not have and that the answer, the code or a run's output does.
    beyond_task: set[str]
    # Terms of the code that it names or, when it only asks, quotes.
    about: set[str]
    quotes_task: bool
    quotes_work: bool
    # Its own words are about this task or code, and not ones that would fit any.
    pointed: bool
    # It is about this work, says something not said before, and was answered to the point.
    counts: bool
    repeats: bool


class _Subject:
    """Everything that a prompt could be about."""

    def __init__(self, task: str, sources: Mapping[str, Iterable[str]], runs: list[Run]) -> None:
        texts = [(path, text) for path, versions in sources.items() for text in set(versions)]
        reports = {run.output[-READ_CHARS:] for run in runs if run.passed is False}
        self.identifiers = {name for path, text in texts for name in syntax.NAME.findall(syntax.code_of(path, text))}
        task_words, code_words = words(task), words(" ".join(self.identifiers))
        self.speller = Speller({*task_words, *code_words})
        self.task = terms(task_words)
        self.code = terms(code_words)
        self.work = self.code | terms(words(" ".join(reports)))
        self.task_phrases = set(_phrases(task_words))
        self.lines = {line for text in chain(reports, (text for _, text in texts)) for line in _lines(text)}


def read_prompts(
    timeline: Timeline, turns: list[Turn], sources: Mapping[str, Iterable[str]], runs: list[Run]
) -> list[Prompt]:
    if not turns:
        return []
    subject = _Subject(timeline.context.problem_statement, sources, runs)
    said: set[frozenset[str]] = set()
    prompts = []
    for turn in turns:
        replies = [timeline.events[position].payload for position in turn.responses]
        answer = " ".join(f"{reply.response_text or ''} {reply.tool_calls or ''}"[:READ_CHARS] for reply in replies)
        prompts.append(_read(turn, answer, subject, said))
        # Code from an answer is the AI's wording even after it has been replaced in the file.
        subject.lines.update(_lines(answer))
    return prompts


def _read(turn: Turn, answer: str, subject: _Subject, said: set[frozenset[str]]) -> Prompt:
    text = (
        turn.text
        if len(turn.text) <= READ_CHARS
        else f"{turn.text[:READ_CHARS]}\n{turn.text[READ_CHARS:][-READ_CHARS:]}"
    )
    quoted = {line for line in subject.lines.intersection(_lines(text)) if len(line) >= QUOTED_LINE_CHARS}
    own_text = "\n".join(line for line in _lines(text) if line not in subject.lines)
    all_words = words(own_text)
    own_words = _without_copied(all_words, subject.task_phrases)
    own_terms = [subject.speller.term(word) for word in set(own_words)]
    own = set(filter(None, own_terms))
    in_work = own & subject.work
    named = in_work | (own & subject.task)
    answered = terms(words(answer))
    quoted_terms = terms(words(" ".join(quoted)))

    written_as_code = subject.identifiers.intersection(chain.from_iterable(_AS_CODE.findall(own_text)))
    names_identifier = any(
        name not in syntax.KEYWORDS and not set(own_words).isdisjoint(words(name)) for name in written_as_code
    )
    # With no word around the names, it is a list of keywords.
    is_sentence = not named.issuperset(own_terms)
    pointed = is_sentence and (
        names_identifier or (len(named) > 1 and bool(in_work - subject.task)) or len(named) >= TASK_TERMS
    )
    asks_about_quote = is_sentence and bool(quoted) and not turn.intakes
    to_the_point = not answer.strip() or bool(answered & own or answered & subject.work)
    gist = frozenset(named | quoted)
    is_new = gist not in said
    said.add(gist)
    return Prompt(
        turn,
        words(text),
        named,
        beyond_task=(in_work | (own & answered)) - subject.task,
        about=(own | quoted_terms if asks_about_quote else own) & subject.code,
        quotes_task=len(own_words) < len(all_words),
        quotes_work=bool(quoted),
        pointed=pointed or asks_about_quote,
        repeats=not is_new,
        counts=is_new and to_the_point and (pointed or asks_about_quote or bool(quoted and turn.intakes)),
    )


def _lines(text: str) -> Iterator[str]:
    return map(str.strip, text.splitlines())


def _phrases(found: list[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(found[skip:] for skip in range(COPIED_WORDS)), strict=False)


def _without_copied(found: list[str], phrases: set[tuple[str, ...]]) -> list[str]:
    copied = {
        at + step for at, phrase in enumerate(_phrases(found)) if phrase in phrases for step in range(COPIED_WORDS)
    }
    return [word for at, word in enumerate(found) if at not in copied]
