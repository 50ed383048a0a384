"""Hidden test files, with the system's unittest. test_runners.py tries each runner."""

import json

import pytest
from msgspec import structs

from tests.support.runners import QUICK_RUNNERS, task_from
from workprint.contract.errors import BadInput
from workprint.contract.settings import load_settings
from workprint.contract.tasks import TestId as Id
from workprint.languages.reports.outcomes import read_outcomes
from workprint.sandbox.bubblewrap import SandboxResult
from workprint.tasks import suite
from workprint.tasks.checking import check_task
from workprint.tasks.judge import SandboxFailed, run_hidden_tests, run_visible_tests
from workprint.tasks.restoring import with_task_tests

pytestmark = pytest.mark.slow

ADDER = QUICK_RUNNERS["unittest"]
RIGHT = ADDER.work()


@pytest.fixture(autouse=True)
def few_solution_runs(monkeypatch):
    monkeypatch.setattr(suite, "MAX_SOLUTION_RUNS", 1)


def task_with(changes=(), terms="", without=()):
    files = ADDER.files() | dict(changes)
    files["task.toml"] += terms
    return task_from({name: text for name, text in files.items() if not name.startswith(without)})


def checked(*arguments, **options):
    return check_task(load_settings(), task_with(*arguments, **options))


def outcomes(task, work):
    found = run_hidden_tests(load_settings(), task, task.starter | work).outcomes
    return {each.name.rpartition("_")[2]: each.detail for each in found}


def more_tests(body):
    return {"hidden/test_more.py": f"import os, unittest\nclass More(unittest.TestCase):\n    {body}\n"}


def test_only_tests_that_the_solution_passes_are_expected():
    check = checked(more_tests("def test_offline(self): self.fail('no network')"))
    assert outcomes(check.task, RIGHT) == {"small": "", "negative": "", "large": ""}
    [note] = check.notes
    assert "do not count" in note and "test_offline" in note and "no network" in note


def test_a_task_that_was_added_unchecked_finds_its_tests_when_it_is_scored():
    assert outcomes(task_with(), {})["large"] == "AssertionError: 0 != 765"


def test_a_flaky_test_is_named_and_does_not_count(monkeypatch):
    monkeypatch.setattr(suite, "MAX_SOLUTION_RUNS", 3)
    turns, run_sandboxed = iter(range(100)), suite.run_sandboxed
    monkeypatch.setattr(
        suite, "run_sandboxed", lambda *args, **rest: run_sandboxed(*args, **rest, variables={"TURN": str(next(turns))})
    )
    check = checked(more_tests("def test_lucky(self): assert os.environ['TURN'] != '2'"))
    assert check.task.hidden_test_count == 3
    [note] = check.notes
    assert "flaky" in note and "test_lucky" in note


def test_skipping_a_test_or_looping_in_it_fails_that_test():
    task = checked(terms="limits = { seconds = 1 }").task
    work = "import unittest\ndef add(a, b):\n    while a == 1: pass\n"
    work += "    if a < 0: raise unittest.SkipTest\n    return a + b"
    assert outcomes(task, {"adder.py": work}) == {
        "large": "",
        "negative": "It was skipped.",
        "small": "The run was stopped before this test reported. It ran past the limit of 1 s.",
    }


def test_a_script_of_the_tasks_own_reports_through_junit_xml():
    script = (
        "import os\nfrom adder import add\n"
        "failure = '' if add(2, 2) == 4 else '<failure message=\"not four\"/>'\n"
        "case = f'<testsuite><testcase name=\"four\">{failure}</testcase></testsuite>'\n"
        "open(os.environ['WORKPRINT_JUNIT'], 'w').write(case)\n"
    )
    beside = '[[test]]\nname = "five"\ncode = "from adder import add; answer(add(2, 3))"\nexpect = 5\n'
    task = checked({"hidden/grade.py": script, "hidden.toml": beside}, 'hidden_command = "python3 grade.py"').task
    assert outcomes(task, RIGHT) == {"four": "", "five": ""}
    assert outcomes(task, {"grade.py": ""}) == {"four": "not four", "five": "Expected 5, got 0."}


def test_a_report_that_is_submitted_as_a_file_passes_nothing():
    forged = '\x1eunittest\x1f{"name": "test_hidden.Hidden.test_large", "status": "passed"}'
    assert all(outcomes(checked().task, {"adder.py": "!", ".workprint-hooks/out/xml/a": forged}).values())


def test_a_broken_environment_is_not_the_candidates_failure():
    task = checked().task
    broken = structs.replace(task, terms=structs.replace(task.terms, test_command="uninstalled test"))
    with pytest.raises(SandboxFailed, match="own solution now fails"):
        outcomes(broken, RIGHT)


def test_a_stalled_machine_is_not_the_candidates_failure(monkeypatch):
    task = checked().task
    monkeypatch.setattr(suite, "run_sandboxed", lambda *_, **__: SandboxResult(stalled=True))
    with pytest.raises(SandboxFailed, match="too busy"):
        outcomes(task, RIGHT)


def test_a_visible_run_after_hidden_ones_finds_no_hidden_test_and_no_solution():
    # With a `setup`, runs share a cached folder.
    secrets = {"hidden/notes.txt": "secret-hidden", "solution/notes.md": "secret-solution"}
    task = checked(secrets | {"starter/notes.rst": "secret-starter"}, 'setup = "true"').task
    search = "grep -rhoas 'secret-[a-z]*' /tmp /opt /home /var /proc/*/environ; find / -name 'test_hidden*' 2>/dev/null"
    output = run_visible_tests(load_settings(), task, task.starter | {"run_tests.sh": f"{search}; true"}).output
    assert "secret-starter" in output
    assert not any(word in output for word in ("secret-hidden", "secret-solution", "test_hidden"))


def test_all_problems_are_reported_at_once_with_whole_tracebacks():
    wrong = {"solution/adder.py": "def add(a, b):\n    return a / 0\n"}
    toml = "".join(f'[[test]]\nname = "{name}"\ncode = "answer(1)"\nexpect = 2\n' for name in ("first", "second"))
    with pytest.raises(BadInput) as refusal:
        checked(wrong | {"hidden.toml": toml})
    message = str(refusal.value)
    assert message.startswith("The task has 3 problems.")
    assert "passes none of the hidden tests" in message and "The solution fails `make test`" in message
    assert "- 'first': Expected 2, got 1.\n- 'second'" in message
    assert "in add\n        return a / 0\n" in message


@pytest.mark.parametrize(
    ("changes", "terms", "without", "problem"),
    [
        ({}, 'hidden_command = "true"', (), "reported no test"),
        ({}, "", ("solution/",), "no solution/"),
        ({"starter/adder.py": RIGHT["adder.py"]}, "", (), "already passes"),
        # Candidates have neither the solution's files nor the hidden ones.
        ({"solution/Makefile": "test:\n\tpython3 -m unittest\n"}, "", ("starter/Makefile",), "does not start"),
    ],
)
def test_a_task_that_would_not_work_is_refused(changes, terms, without, problem):
    with pytest.raises(BadInput, match=problem):
        checked(changes, terms, without)


def test_every_mistake_in_the_files_is_reported_at_once():
    files = {"task.toml": 'id = "a"\nlanguage = "python"\nminutes = "long"\ntest_comand = "x"', "hidden.toml": "["}
    with pytest.raises(BadInput) as refusal:
        task_from(files)
    expected = ["`name` is missing", "`test_command` is missing", "at `minutes`", "may be meant as `test_command`"]
    for line, part in zip(str(refusal.value).splitlines(), [*expected, "statement.md", "hidden.toml"], strict=True):
        assert part in line


def test_a_fix_may_outdate_a_visible_test():
    outdated = ADDER.tests("Visible", [("small", 1, 2, 0)])
    updated = ADDER.files()["starter/test_visible.py"]
    check = checked(
        {"starter/test_visible.py": outdated, "hidden/test_visible.py": updated, "solution/test_visible.py": updated}
    )
    [note] = check.notes
    assert note.startswith("A right answer fails visible tests that hidden/ replaces.")


def test_an_open_ended_task_says_that_it_has_no_hidden_tests():
    assert "no hidden tests" in checked(without=("solution/", "hidden/")).summary


def test_what_is_restored_and_what_stays_the_candidates():
    theirs = [
        "adder.py",
        "new/module.py",
        "src/main/java/ABTest.java",
        "api.spec.yaml",
        "app/test/client.py",
        "Makefile",
    ]
    ours = [
        "tests/data.csv",
        "conftest.py",
        "sub/conftest.py",
        "test_mine.py",
        "pytest.py",
        "run_tests.sh",
        "a.test.tsx",
    ]
    solution = {"solution/app/test/client.py": "fixed", "solution/Makefile": "test:\n\tsh run_tests.sh\n"}
    task = task_with({"starter/tests/data.csv": "1", **solution})
    files = with_task_tests(task, dict.fromkeys(theirs + ours, "work"), "make test", hidden=True)
    assert [path for path in theirs + ours if files.get(path) == "work"] == theirs
    assert {"test_visible.py", "test_hidden.py", "tests/data.csv"} <= files.keys()


def test_a_reviewer_is_told_when_the_works_configuration_was_set_aside():
    detail = outcomes(checked().task, {"adder.py": "import extra", "setup.cfg": "mine"})["large"]
    assert "No module named 'extra'" in detail and detail.endswith("changes to setup.cfg were not used.")


def test_reports_are_read_whatever_they_hold():
    jest = {"ancestorTitles": [], "title": "emoji", "status": "failed", "failureMessages": ["cut \ud83d\x00"]}
    reports = {
        "jest": json.dumps({"testResults": [{"name": "/tmp/work/a.js", "assertionResults": [jest]}]}),
        "xml": '<testsuite><testcase name="red"><failure>\x1bno</failure></testcase>'
        '<testcase name="off" status="notrun"/>'
        '<testcase name="twice"><error/></testcase><testcase name="twice"/></testsuite>',
        "junit": '<!DOCTYPE a [<!ENTITY big "x">]><testsuite><testcase name="&big;"/></testsuite>',
        "catch": "<testsuite><testcase name=",
        "pytest": "[" * 100_000,
        "unknown": "{}",
    }
    found = read_outcomes("".join(f"\x1e{runner}\x1f{text}" for runner, text in reports.items()))
    assert {test: (each.status, each.message) for test, each in found.items()} == {
        Id("jest", "a.js", "emoji"): ("failed", "cut ?"),
        Id("xml", "", "red"): ("failed", "no"),
        Id("xml", "", "off"): ("skipped", ""),
        Id("xml", "", "twice"): ("failed", ""),
    }
