import re
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from types import ModuleType, SimpleNamespace

import pytest

from workprint.analysis.score import analyse
from workprint.analysis.work import Work
from workprint.synthetic.samples import STARTER, demo_sessions

each_sample = pytest.mark.parametrize("sample", demo_sessions(), ids=lambda sample: sample.archetype)


@each_sample
def test_a_sample_is_clean_replays_and_shows_its_archetype(sample):
    session = sample.build()
    result = analyse(session.record())
    assert result.predicted_archetype == sample.archetype
    assert result.confidence > 0.6
    assert result.integrity.verdict == "clean"
    assert result.feature_vector.completeness == "complete"
    assert 15 <= sample.seconds / 60 <= 60


def failing_tests(files, folder, monkeypatch):
    """Runs the task's tests in this process, which is far quicker than starting pytest for each version."""
    monkeypatch.setitem(sys.modules, "main", ModuleType("main"))
    exec(files["main.py"], vars(sys.modules["main"]))
    exec(files["test_main.py"], tests := {})
    failing = set()
    for name, test in tests.items():
        if name.startswith("test_"):
            with chdir(folder), redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
                printed = SimpleNamespace(readouterr=lambda: SimpleNamespace(out=out.getvalue(), err=err.getvalue()))
                fixtures = {"tmp_path": folder, "capsys": printed}
                try:
                    test(*map(fixtures.get, test.__code__.co_varnames[: test.__code__.co_argcount]))
                except Exception:
                    failing.add(name)
    return failing


@each_sample
def test_each_test_report_is_true_of_the_code_at_that_moment(sample, tmp_path, monkeypatch):
    work = Work.of(sample.build().record())
    for run in (run for run in work.runs if run.is_test):
        files = STARTER | {
            version.path: version.text for version in work.replay.versions if version.position < run.position
        }
        assert failing_tests(files, tmp_path, monkeypatch) == set(re.findall(r"FAILED \S+::(\w+)", run.output))
    assert bool(failing_tests(sample.build().files, tmp_path, monkeypatch)) == (sample.archetype == "Blind Copier")
