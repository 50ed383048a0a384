import re
import subprocess
import sys
from contextlib import chdir
from types import ModuleType

import pytest

from workprint.analysis.facts import SessionFacts
from workprint.analysis.score import analyse
from workprint.synthetic.samples import STARTER, TASK_PROMPT, demo_sessions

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
    (folder / "sample.txt").write_text(files["sample.txt"])
    failing = set()
    for name, test in tests.items():
        if name.startswith("test_"):
            with chdir(folder):
                try:
                    test()
                except Exception:
                    failing.add(name)
    return failing


@each_sample
def test_each_test_report_is_true_of_the_code_at_that_moment(sample, tmp_path, monkeypatch):
    facts = SessionFacts.of(sample.build().record())
    for run in (run for run in facts.runs if run.is_test):
        files = STARTER | {
            version.path: version.text for version in facts.replay.versions if version.position < run.position
        }
        assert failing_tests(files, tmp_path, monkeypatch) == set(re.findall(r"FAILED \S+::(\w+)", run.output))
    assert bool(failing_tests(sample.build().files, tmp_path, monkeypatch)) == (sample.archetype == "Blind Copier")


def test_the_demos_tests_run_as_its_task_says_with_nothing_installed(tmp_path):
    def run_tests(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        arguments = re.search(r"Run the tests .* `python3 (.*)`", TASK_PROMPT)[1].split()
        # -S hides every installed package.
        done = subprocess.run([sys.executable, "-S", "-B", *arguments], cwd=tmp_path, capture_output=True, text=True)
        return done.stderr.splitlines()[-1], re.search(r"Ran (\d+) tests", done.stderr)[1]

    assert run_tests(STARTER) == ("FAILED (errors=7)", "7")
    solved = next(sample for sample in demo_sessions() if sample.archetype != "Blind Copier").build().files
    assert run_tests({"main.py": solved["main.py"]}) == ("OK", "7")
