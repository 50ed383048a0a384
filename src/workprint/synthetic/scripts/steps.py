"""Steps on the sample task that several scripts take."""

from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.task import STUB, pytest_report

SAMPLE_RUN = "python main.py sample.txt --top 3"
SAMPLE_TOP = "the 3\ncat 2\ndidn't 2\n"

MAIN_UNWRITTEN = {"prints_top": "NotImplementedError", "missing_file": "NotImplementedError"}
APOSTROPHE_LOST = """assert {'don': 1, 't': 1} == {"don't": 1}"""
QUOTES_KEPT = """assert {"'hi'": 1, 'hi': 1} == {'hi': 2}"""
TIES_UNSORTED = "assert [('c', 2), ('b', 1)] == [('c', 2), ('a', 1)]"
FILE_NOT_FOUND = "FileNotFoundError: [Errno 2] No such file or directory: 'nowhere.txt'"


def next_stub(session: SessionBuilder) -> SessionBuilder:
    """Clears the first function that is still unwritten, leaving the cursor in it."""
    return session.deletes(STUB)


def imports(session: SessionBuilder, *, before: str = "", after: str = "") -> SessionBuilder:
    """Types import lines around the starter's `import sys`."""
    return session.moves_after('"""\n\n').types(before).moves_after("import sys\n").types(after)


def check(session: SessionBuilder, **failures: str) -> SessionBuilder:
    """Saves, runs the tests, and reads the report."""
    return session.saves().tests(not failures, pytest_report(**failures)).waits(25 if failures else 10)


def fenced(code: str, before: str, after: str = "") -> str:
    """An answer as a chat model writes it."""
    return f"{before}\n\n```python\n{code}```\n\n{after}".rstrip()
