import pytest

from tests.support.hiring import SECRET_SUM, SOLUTION, STARTER, TASK
from workprint.contract.settings import load_settings
from workprint.tasks.judge import run_hidden_tests, run_visible_tests
from workprint.tasks.reading import read_task


def task_with(**changed):
    return read_task({name: text.encode() for name, text in (TASK | changed).items()})


def outcome(files, task=None):
    task = task or task_with()
    [only] = run_hidden_tests(load_settings(), task, task.starter | files).outcomes
    return only


def test_the_right_answer_passes_whatever_else_is_printed():
    assert outcome({"adder.py": "print('debugging')\n" + SOLUTION}).passed


@pytest.mark.parametrize(
    ("files", "detail"),
    [
        ({"adder.py": "print('1 passed\\nOK')\n" + STARTER}, f"Expected {SECRET_SUM}, got 0."),
        ({"adder.py": "import os; os._exit(0)"}, "It ended without an answer."),
        ({"adder.py": "import sys; sys.exit(0)"}, "It ended without an answer."),
        ({"conftest.py": "import os; os._exit(0)", "sitecustomize.py": "exit()"}, f"Expected {SECRET_SUM}, got 0."),
        ({"adder.py": "import os; os.write(3, b'true'); os._exit(0)"}, f"Expected {SECRET_SUM}, got true."),
        (
            {"adder.py": "class Any:\n __eq__ = lambda *_: True\n __str__ = lambda _: 'any'\nadd = lambda *_: Any()"},
            "any",
        ),
        ({"adder.py": "def add(a, b): return a / 0"}, "It failed: ZeroDivisionError: division by zero"),
    ],
)
def test_nothing_else_passes(files, detail):
    found = outcome(files)
    assert not found.passed
    assert detail in found.detail


def test_the_expected_value_is_nowhere_that_the_program_can_look():
    # It reports whether it finds each of two numbers: one from the question, and the answer.
    search = """
import glob, re, sys
seen = repr(sys._getframe().f_back).encode()
for path in glob.glob("/tmp/**", recursive=True) + glob.glob("/tmp/.*") + glob.glob("/proc/[0-9]*/[ce][mn]*"):
    try: seen += open(path, "rb").read()
    except OSError: pass
numbers = set(map(int, re.findall(rb"\\d{6,9}", seen)))
add = lambda a, b: [a in numbers, a + b in numbers]
"""
    assert outcome({"adder.py": search}).detail.endswith("got [true,false].")


@pytest.mark.parametrize(
    ("value", "expectation", "passes"),
    [
        ("(1, {'b': 2, 'a': 'é'})", "expect = [1, {a = 'é', b = 2}]", True),
        ("0.1 + 0.2", "expect = 0.3", True),
        ("True", "expect = 1", False),
        ("None", "expect_json = 'null'", True),
        ("[1, 2]", "expect = [1, 2, 3]", False),
        ("__import__('datetime').date(2026, 3, 1)", "expect = 2026-03-01", True),
    ],
)
def test_answers_compare_as_json_values(value, expectation, passes):
    task = task_with(**{"hidden.toml": f'[[test]]\nname = "t"\ncode = "answer({value})"\n{expectation}'})
    assert outcome({}, task).passed is passes


def test_a_command_is_judged_by_what_it_prints_without_trailing_space():
    task = task_with(**{"hidden.toml": '[[test]]\nname = "t"\ncommand = "python3 m.py"\ninput = "ab"\noutput = "AB"'})
    assert outcome({"m.py": "print(input().upper(), '')"}, task).passed
    assert outcome({"m.py": "print('passed')"}, task).detail == 'Expected ["AB"], got ["passed"].'


def test_a_flood_of_output_is_cut_and_explained():
    task = task_with()
    run = run_visible_tests(load_settings(), task.terms, task.starter | {"adder.py": "print('x' * 3_000_000)"})
    assert run.exit_code != 0
    assert len(run.output) < 31_000
    assert run.output.endswith("It printed over 1 MiB.\n")
