"""Works out what each prompt refers to in the task, the code or a run's output, and whether it counts for scoring.

A term is the stem of a word that is specific enough to name something (see terms.py).
"""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from msgspec import Struct

from workprint.analysis.facts import syntax
from workprint.analysis.facts.runs import Run
from workprint.analysis.facts.terms import FuzzyVocabulary, has_question_word, terms, words
from workprint.analysis.facts.turns import Turn
from workprint.analysis.origins.units import from_units
from workprint.analysis.timeline import Timeline
from workprint.contract.results import Intent
from workprint.languages.source import SourceFile

# A shorter line, such as `else:`, matches the code by chance.
MIN_QUOTED_LINE_CHARS = 12
# A prompt that uses only the task's terms needs this many to be specific. The task's title alone has about three.
MIN_TASK_TERMS = 4
# A prompt with this share of the task's terms only restates the task, whether pasted or reworded.
MIN_RESTATED_TERM_SHARE = 0.6
# In a task with fewer terms, any question may use most of them. So naming its identifiers still counts as specific.
LONG_TASK_TERMS = 8
# A prompt is a repeat if it names the same things as an earlier one and has this share of its words.
MIN_REPEATED_WORD_SHARE = 0.8
# The answer to a real prompt shares at least this many of its words. A single one may be nonsense quoted back.
MIN_SHARED_WORDS = 2
# Only this much of a prompt, an answer or a run's output is read. It is enough to tell the subject.
MAX_READ_CHARS = 8000

_QUESTION_MARKS = frozenset("?？؟")
# An identifier that is written as one: in backticks, called, dotted, or made of several words.
_AS_CODE = re.compile(r"`(\w+)|\b(\w++)(?=\(|\.\w)|(?<=\w\.)(\w+)|\b([A-Za-z]++[_\d]\w*|[a-z]++[A-Z]\w*)", re.ASCII)


class Prompt(Struct):
    turn: Turn
    words: list[str]
    # Its terms, outside quoted lines, that are in the task, the code or a run's output.
    named: set[str]
    # Its terms that are not in the task, but are in the answer, the code or a run's output.
    beyond_task: set[str]
    # Terms of the code that it names or refers to.
    about: set[str]
    # It has whole lines of the code, a run's output or an earlier answer, or plainly refers to them.
    quotes_work: bool
    # It names something particular to this task or code, so it would not fit any other session.
    is_specific: bool
    # It is about this work, says something not said before, and was answered to the point.
    is_substantive: bool
    # Direction scores it: it is substantive, or code was taken from its answer and it repeats no scored prompt.
    is_scored: bool


class _PromptReader:
    """Reads prompts in order, comparing each with the task, the code, failed runs and the earlier prompts."""

    def __init__(self, task: str, sources: Collection[SourceFile], runs: list[Run]) -> None:
        reports = {run.output[-MAX_READ_CHARS:] for run in runs if run.passed is False}
        names = {name for source in sources for name in syntax.NAME.findall(source.code())}
        task_words, code_words = words(task), words(" ".join(names))
        self._identifiers = names - syntax.KEYWORDS
        self._speller = FuzzyVocabulary({*task_words, *code_words})
        self._task = terms(task_words)
        self._task_identifiers = set(syntax.NAME.findall(task)) if len(self._task) >= LONG_TASK_TERMS else set()
        self._code = terms(code_words)
        self._code_and_output = self._code | terms(words(" ".join(reports)))
        texts = [from_units(source.text) for source in sources]
        self._lines = {line for text in chain(reports, texts) for line in _lines(text)}
        # The first prompt with each set of terms, kept apart by whether code was taken from its answer.
        self._first_by_key: dict[tuple[frozenset[str], bool], Prompt] = {}
        # Code was taken, and nothing has been asked about it since.
        self._is_unexplained = False

    def read(self, turn: Turn, intent: Intent, answer: str) -> Prompt:
        # Of a long prompt, only the start and the end are read.
        text = "\n".join([turn.text[:MAX_READ_CHARS], turn.text[MAX_READ_CHARS:][-MAX_READ_CHARS:]])
        quoted = {line for line in self._lines.intersection(_lines(text)) if len(line) >= MIN_QUOTED_LINE_CHARS}
        own_text, new_in_answer = self._unquoted(text), self._unquoted(answer)
        # Code from an answer is the AI's wording even after it has been replaced in the file.
        self._lines.update(_lines(answer))

        in_answer = FuzzyVocabulary(set(words(answer)))
        terms_by_word = [
            self._speller.known(word) or in_answer.known(word) or terms([word]) for word in set(words(own_text))
        ]
        own = set().union(*terms_by_word)
        named = (own & self._code_and_output) | (own & self._task)
        beyond_task = ((own & self._code_and_output) | (own & in_answer.terms)) - self._task
        took_code = bool(turn.taken_texts)
        has_question = has_question_word(words(own_text))
        # A prompt made only of names from the task or code is a list of keywords, not a sentence.
        other_words = [found for found in terms_by_word if found.isdisjoint(named)]
        is_sentence = bool(other_words) and (
            took_code or has_question or not _is_nonsense(other_words, in_answer.terms, intent)
        )
        is_specific = is_sentence and self._is_specific(own_text, named)

        # A question's subject may be in the lines that it quotes or, as with "explain this", only in the answer.
        referred = terms(words(" ".join(quoted))) if is_sentence and not took_code else set()
        # The classifier mistakes a few keywords for a question, so trust it only if the prompt names nothing.
        asks = has_question or not _QUESTION_MARKS.isdisjoint(own_text)
        asks = asks or (intent in ("clarification", "review") and not named)
        if asks and self._is_unexplained and not (took_code or is_specific or referred):
            referred = terms(words(" ".join(self._identifiers_in(new_in_answer))))

        all_words = words(text)
        keys = frozenset(terms(all_words)), frozenset(named | beyond_task | quoted)
        repeated = list(self._repeated(keys, set(all_words), took_code))
        answered = not answer.strip() or bool(in_answer.terms & own or in_answer.terms & self._code_and_output)
        is_substantive = answered and bool(is_specific or referred or (quoted and took_code)) and not repeated
        prompt = Prompt(
            turn,
            all_words,
            named,
            beyond_task,
            about=(own | referred) & self._code,
            quotes_work=bool(quoted or referred),
            is_specific=is_specific or bool(referred),
            is_substantive=is_substantive,
            is_scored=is_substantive or (took_code and not any(earlier.is_scored for earlier in repeated)),
        )
        self._is_unexplained = took_code or (self._is_unexplained and not is_substantive)
        for key in keys:
            self._first_by_key.setdefault((key, took_code), prompt)
        return prompt

    def _unquoted(self, text: str) -> str:
        return "\n".join(line for line in _lines(text) if line not in self._lines)

    def _identifiers_in(self, text: str) -> set[str]:
        return self._identifiers.intersection(chain.from_iterable(_AS_CODE.findall(text)))

    def _repeated(self, keys: Iterable[frozenset[str]], wording: set[str], took_code: bool) -> Iterator[Prompt]:
        """The earlier prompts that this one repeats. Asking about a function does not repeat asking for it."""
        for key in filter(None, keys):
            if alike := self._first_by_key.get((key, took_code)):
                yield alike
            other = self._first_by_key.get((key, not took_code))
            if other and len(wording.intersection(other.words)) >= MIN_REPEATED_WORD_SHARE * len(set(other.words)):
                yield other

    def _is_specific(self, text: str, named: set[str]) -> bool:
        identifiers = self._identifiers_in(text)
        if self._task and len(named & self._task) >= MIN_RESTATED_TERM_SHARE * len(self._task):
            # It restates the task, so it is specific only if it adds something.
            min_added_terms = 2 if self._task_identifiers else 1
            return bool(identifiers - self._task_identifiers) or len(named - self._task) >= min_added_terms
        return bool(identifiers) or len(named) >= (2 if named - self._task else MIN_TASK_TERMS)


def read_prompts(
    timeline: Timeline, turns: list[Turn], intents: list[Intent], sources: Collection[SourceFile], runs: list[Run]
) -> list[Prompt]:
    if not turns:
        return []
    reader = _PromptReader(timeline.context.problem_statement, sources, runs)
    prompts = []
    for turn, intent in zip(turns, intents, strict=True):
        replies = [timeline.events[position].payload for position in turn.responses]
        answer = "\n".join(
            f"{reply.response_text or ''}\n{reply.tool_calls or ''}"[:MAX_READ_CHARS] for reply in replies
        )
        prompts.append(reader.read(turn, intent, answer))
    return prompts


def _is_nonsense(other_words: list[set[str]], in_answer: set[str], intent: Intent) -> bool:
    """Whether the prompt's other words are nonsense. Each is given as its terms, which an everyday word lacks."""
    shared = len(in_answer.intersection(chain.from_iterable(other_words)))
    if intent == "other":
        return shared < MIN_SHARED_WORDS
    # The classifier may take nonsense for a search query. If it were one, the answer would repeat one of its words.
    return intent == "clarification" and bool(in_answer) and all(other_words) and not shared


def _lines(text: str) -> Iterator[str]:
    return map(str.strip, text.splitlines())
