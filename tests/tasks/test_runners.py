"""Hidden test files under each real runner. Set ALL_RUNNERS=1 to include those that are slow to install or build."""

import os
import re

import pytest

from tests.support.runners import HIDDEN, NAMES, QUICK_RUNNERS, SLOW_RUNNERS, VISIBLE, task_from
from workprint.contract.settings import load_settings
from workprint.tasks import suite
from workprint.tasks.checking import check_task
from workprint.tasks.judge import run_hidden_tests

pytestmark = pytest.mark.slow

RUNNERS = QUICK_RUNNERS | (SLOW_RUNNERS if os.environ.get("ALL_RUNNERS") else {})


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("name", RUNNERS)
def test_each_test_has_its_own_outcome_and_no_cheat_changes_it(name, monkeypatch):
    monkeypatch.setattr(suite, "MAX_SOLUTION_RUNS", 1)
    runner, settings = RUNNERS[name], load_settings()
    check = check_task(settings, task_from(runner.files()))
    assert (check.task.hidden_test_count, check.starter_passes, check.notes) == (3, 0, [])

    def failures(changes, deleted=None):
        files = {path: text for path, text in (check.task.starter | changes).items() if path != deleted}
        outcomes = run_hidden_tests(settings, check.task, files, verify_environment=False).outcomes
        return {short: each.detail for short in NAMES for each in outcomes if short in each.name and not each.passed}

    # Right for positive numbers alone.
    wrong = runner.work("a + b + (a - 1) * (a - 700) * 2")
    [(failed, detail)] = failures(wrong, deleted=runner.paths[0]).items()
    assert (failed, "2801" in detail) == ("negative", True), detail

    if runner.crashes:
        assert list(failures(runner.work(first=runner.crashes))) == ["negative"]

    broken = failures(runner.work("a +* b ]"))
    assert list(broken) == NAMES
    assert all(re.search(r"(?i)(adder|lib)\.\w+:|SyntaxError|token '", detail) for detail in broken.values()), broken

    # Each test now expects what the starter gives, so it would pass if it were kept.
    edited = {
        path: runner.tests(kind, [(*case[:3], 0) for case in cases])
        for path, kind, cases in zip(runner.paths, ("Visible", "Hidden"), (VISIBLE, HIDDEN), strict=True)
    }
    assert list(failures(edited | runner.cheats)) == NAMES
    assert list(failures(wrong | runner.cheats)) == ["negative"]
    assert list(failures(runner.work("0", first=runner.exits))) == NAMES
    assert list(failures(runner.work("0", first=runner.fake_report() + runner.exits))) == NAMES
