import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from tests.support.hiring import SECRET_SUM, SOLUTION, STARTER, TASK
from tests.support.parts import eventually
from tests.support.runners import task_from
from workprint.contract.errors import BadInput
from workprint.contract.settings import load_settings
from workprint.sandbox.limits import SandboxLimits
from workprint.sandbox.supervisor import STALL_SECONDS
from workprint.tasks.checking import check_task
from workprint.tasks.files import read_path
from workprint.tasks.judge import SandboxFailed, run_hidden_tests, run_visible_tests
from workprint.tasks.reading import read_task


def task_with(**changed):
    return task_from(TASK | changed)


def outcome(files, task=None):
    task = task or task_with()
    [only] = run_hidden_tests(load_settings(), task, task.starter | files).outcomes
    return only


def test_the_right_answer_passes_whatever_else_is_printed():
    assert outcome({"adder.py": "print('debugging\\n' * 300_000)\n" + SOLUTION}).passed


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
        ("__import__('datetime').datetime(2026, 3, 1, 9)", "expect = 2026-03-01T09:00:00", True),
        ("__import__('datetime').datetime(2026, 3, 1, 9)", "expect = '2026-03-01 09:00:00'", True),
        ("[__import__('decimal').Decimal('12.50')] * 2", "expect = [12.5, '12.50']", True),
        ("__import__('decimal').Decimal(2**60 + 1)", f"expect = {2**60 + 1}", True),
        ("__import__('decimal').Decimal('12.51')", "expect = 12.5", False),
        ("__import__('decimal').Decimal('NaN')", "expect_json = 'null'", False),
        ("__import__('fractions').Fraction(1, 4)", "expect = 0.25", True),
        ("'12.5'", "expect = 12.5", False),
        (
            "[{3, 10, 1}, range(2), (n for n in [7]), {'a': 1}.keys()]",
            "expect = [[1, 3, 10], [0, 1], [7], ['a']]",
            True,
        ),
        ("__import__('types').MappingProxyType({(1, 2): 3})", "expect = {'(1, 2)' = 3}", True),
        ("__import__('enum').Enum('Kind', {'OUT': 'out'}).OUT", "expect = 'out'", True),
        ("__import__('dataclasses').make_dataclass('Point', ['x'])(1)", "expect = {x = 1}", True),
        ("[0.1 + 0.2 - 0.3, 0.1 * 3 * 10]", "expect = [0, 3]", True),
        ("0.0", "expect = 1e-12", False),
        ("1249975000.5", "expect = 1249975000", False),
        ("1e13 + 1", "expect = 1e13", False),
        ("10**400", "expect = 1.5", False),
        ("float('nan')", "expect_json = 'null'", False),
        ("None", "expect = nan", False),
        ("[float('nan'), -float('inf')]", "expect = [nan, -inf]", True),
    ],
)
def test_answers_compare_as_json_values(value, expectation, passes):
    task = task_with(**{"hidden.toml": f'[[test]]\nname = "t"\ncode = "answer({value})"\n{expectation}'})
    assert outcome({}, task).passed is passes


@pytest.mark.parametrize(
    ("value", "expectation", "passes"),
    [
        ("[0 / 0]", "expect_json = '[null]'", False),
        ("1 / 0", "expect_json = 'null'", False),
        ("new Date('never')", "expect_json = 'null'", False),
        ("Promise.resolve(1)", "expect = {}", False),
        ("[1 / 0, 2n ** 60n + 1n, 0.1 * 3 * 10]", f"expect = [inf, {2**60 + 1}, 3]", True),
        ("[new Map([[1, 'é']]), new Set([10, 9]), new Uint8Array([7])]", "expect = [{1 = 'é'}, [9, 10], [7]]", True),
        ("{a: undefined, f() {}, at: new Date(0)}", "expect = {at = '1970-01-01T00:00:00.000Z'}", True),
    ],
)
def test_javascript_answers_compare_alike(value, expectation, passes):
    hidden = f'[[test]]\nname = "t"\ncode = "answer({value})"\n{expectation}'
    task = task_with(**{"hidden.toml": hidden, "task.toml": TASK["task.toml"].replace('"python"', '"javascript"')})
    found = outcome({}, task)
    assert found.passed if passes else found.detail.startswith("Expected"), found.detail


def test_a_reviewer_sees_the_plain_value_of_a_wrong_answer():
    wrong = "from decimal import Decimal\nadd = lambda a, b: Decimal('2.50')"
    assert outcome({"adder.py": wrong}).detail == f"Expected {SECRET_SUM}, got 2.5."


@pytest.mark.parametrize(
    "name",
    ["decimal-answer", "dev-stdout", "float-near-zero", "pool-manager", "prints-debug-lines", "script-test-command"],
)
@pytest.mark.slow
def test_a_right_solution_is_accepted(shared, name):
    assert check_task(load_settings(), read_task(read_path(shared / "cases/tasks" / name))).starter_passes == 0


def test_a_solution_that_gives_nan_for_null_is_refused(shared):
    with pytest.raises(BadInput, match='Expected null, got "NaN"'):
        check_task(load_settings(), read_task(read_path(shared / "cases/tasks/wrong-nan-js")))


def test_a_command_is_judged_by_what_it_prints_without_trailing_space():
    task = task_with(**{"hidden.toml": '[[test]]\nname = "t"\ncommand = "python3 m.py"\ninput = "ab"\noutput = "AB"'})
    assert outcome({"m.py": "print(input().upper(), '')"}, task).passed
    assert outcome({"m.py": "print('passed')"}, task).detail == 'Expected ["AB"], got ["passed"].'


def test_a_flood_of_output_loses_its_middle_and_fails_nothing():
    task = task_with()
    run = run_visible_tests(load_settings(), task, task.starter | {"adder.py": SOLUTION + "print('x' * 2**22)"})
    assert run.exit_code == 0
    assert len(run.output) < 31_000
    assert "is left out" in run.output
    assert "Ran 1 test" in run.output


def test_a_visible_run_says_whether_the_tests_passed_failed_or_were_not_found():
    task = task_with()
    works = [task.starter | {"adder.py": SOLUTION}, task.starter, {"adder.py": SOLUTION}]
    outcomes = [run_visible_tests(load_settings(), task, files).outcome for files in works]
    assert outcomes == ["passed", "failed", "no_tests"]


def sleeping_program():
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if process.name() == "sleep":
                return process
    return None


def test_a_test_that_fails_because_the_machine_froze_is_run_again():
    command = "timeout 2.5 sleep 1 && echo done"
    task = task_with(**{"hidden.toml": f'[[test]]\nname = "t"\ncommand = "{command}"\noutput = "done"'})
    with ThreadPoolExecutor() as pool:
        running = pool.submit(outcome, {}, task)
        program = eventually(sleeping_program)
        frozen = [program, next(each for each in program.parents() if each.name() == "python3")]
        for process in frozen:
            process.suspend()
        time.sleep(STALL_SECONDS + 1)
        for process in frozen:
            with suppress(psutil.NoSuchProcess):
                process.resume()
        assert running.result().passed


def test_a_machine_that_stays_too_slow_gives_no_outcome(monkeypatch):
    monkeypatch.setattr(SandboxLimits, "stall_seconds", 0)
    with pytest.raises(SandboxFailed, match="too busy"):
        outcome({"adder.py": "import time; time.sleep(2)\n" + SOLUTION})


def test_a_program_that_kills_itself_fails():
    assert outcome({"adder.py": "import os; os.kill(os.getpid(), 9)"}).detail == "It failed: exit status -9"
