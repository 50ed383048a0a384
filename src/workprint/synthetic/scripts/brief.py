"""Sessions of one small function, in which a single line or prompt weighs most."""

from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.scripts.steps import fenced

TASK = "Count the words in a text."
CODE = """\
def count_words(text):
    counts = {}
    for word in text.split():
        counts[word] = counts.get(word, 0) + 1
    return counts
"""
_FAILURE = "FAILED test_main.py::test_case - assert {'The': 1, 'the': 1} == {'the': 2}\n1 failed, 2 passed"


def _start(session: SessionBuilder) -> SessionBuilder:
    return session.visits("https://docs.python.org/3/")


def pastes_and_submits(session: SessionBuilder) -> None:
    _start(session).asks("do it for me", fenced(CODE, "Here it is:")).pastes(CODE).saves()


def pastes_and_tests(session: SessionBuilder) -> None:
    _start(session).asks(TASK, fenced(CODE, "Here it is:")).pastes(CODE).saves().tests()


def pastes_and_gives_up(session: SessionBuilder) -> None:
    _start(session).asks(TASK, fenced(CODE, "Here it is:")).pastes(CODE).saves().tests(False, _FAILURE)


def types_and_submits(session: SessionBuilder) -> None:
    _start(session).types(CODE).saves()


def types_tests_and_fixes(session: SessionBuilder) -> None:
    _start(session).types(CODE).saves().tests(False, _FAILURE).moves_after(" in text").types(".lower()").saves().tests()


def asks_tests_and_fixes(session: SessionBuilder) -> None:
    _start(session).asks(
        "Write count_words(text) so that it returns a plain dict of counts. Split on whitespace, and use no imports.",
        fenced(CODE, "This splits on whitespace and builds a plain dict, with no imports:"),
    )
    session.pastes(CODE).saves().tests(False, _FAILURE).asks(
        "Why does count_words treat The and the as two words?",
        "Keys of a dict are compared exactly, so words that differ in case are counted apart.",
    )
    session.moves_after(" in text").types(".lower()").saves().tests()
