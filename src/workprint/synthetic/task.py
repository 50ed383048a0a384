"""The one small task that every sample session works on."""

TASK_PROMPT = """\
Finish main.py, so that `python3 main.py FILE [--top N]` prints the N most frequent words in a text file (10 by \
default), one a line, each followed by its count.

- Ignore case and punctuation, but keep an apostrophe inside a word (don't).
- Words with the same count go in alphabetical order.
- If the file is missing, print a message to stderr and exit with status 1.

Run the tests in test_main.py with `python3 -m unittest`.
"""

STUB = "    raise NotImplementedError\n"

STARTER = {
    "main.py": f'''\
"""Prints the most frequent words in a text file."""

import sys


def count_words(text):
{STUB}

def top_words(counts, limit):
{STUB}

def main(argv):
{STUB}

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
''',
    "test_main.py": """\
import contextlib
import io
import unittest

from main import count_words, main, top_words


def test_case():
    assert dict(count_words("The the")) == {"the": 2}


def test_punctuation():
    assert dict(count_words("end. end!")) == {"end": 2}


def test_apostrophe():
    assert dict(count_words("don't")) == {"don't": 1}


def test_quotes():
    assert dict(count_words("'hi' hi")) == {"hi": 2}


def test_ties():
    assert top_words({"b": 1, "a": 1, "c": 2}, 2) == [("c", 2), ("a", 1)]


def test_prints_top():
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(["sample.txt", "--top", "1"]) == 0
    assert printed.getvalue() == "the 3\\n"


def test_missing_file():
    with contextlib.redirect_stderr(io.StringIO()) as printed:
        assert main(["nowhere.txt"]) == 1
    assert printed.getvalue()


def load_tests(*_):
    # Lets unittest run every test_ function in this file, as pytest does.
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    return unittest.TestSuite(map(unittest.FunctionTestCase, tests))
""",
    "sample.txt": "The cat sat. The cat didn't stay, and the dog didn't mind.\n",
}

_TESTS = ("case", "punctuation", "apostrophe", "quotes", "ties", "prints_top", "missing_file")


def pytest_report(**failures: str) -> str:
    """What `pytest -q` prints when the named tests fail with these messages."""
    marks = "".join("F" if name in failures else "." for name in _TESTS)
    lines = [f"FAILED test_main.py::test_{name} - {failures[name]}" for name in _TESTS if name in failures]
    if lines:
        lines.insert(0, " short test summary info ".center(79, "="))
    failed = f"{len(failures)} failed, " if failures else ""
    return "\n".join([f"{marks:<73}[100%]", *lines, f"{failed}{len(_TESTS) - len(failures)} passed in 0.03s", ""])
