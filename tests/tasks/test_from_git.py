import shutil

import pytest

from tests.support.hiring import SECRET_SUM, SOLUTION, STARTER
from tests.support.repositories import FIX_MESSAGE, PNG, fixed_repository, git
from tests.support.server import workprint
from workprint.contract.errors import BadInput, Conflict, TooLarge
from workprint.contract.files import File
from workprint.tasks.files import read_path
from workprint.tasks.from_git import GitTaskOptions, task_from_git, write_task_from_git
from workprint.tasks.reading import read_task, solved_files

OPTIONS = GitTaskOptions(project="sums", starter="main~1", solution="main", test_command="python3 -m unittest")


@pytest.fixture
def repository(tmp_path):
    return fixed_repository(tmp_path / "sums")


def test_a_bug_fix_commit_becomes_a_task_that_the_check_accepts(repository, tmp_path):
    refs = ["--starter", "HEAD~1", "--solution", "HEAD", "--test-command", "python3 -m unittest"]
    made = workprint("tasks", "from-git", repository, *refs, "--output", tmp_path / "task")
    assert "Left out, as submodules, links that lead outside, or unusable names: aux.py, outside." in made.stderr
    assert "passes all 2 hidden tests, and the starter 1" in workprint("tasks", "check", tmp_path / "task").stdout

    task = read_task(read_path(tmp_path / "task"))
    assert (task.starter["adder.py"], solved_files(task)["adder.py"]) == (STARTER, SOLUTION)
    assert (task.starter["logo.png"], task.starter["run"].mode) == (File(PNG), "executable")
    assert (task.starter["latest"], task.starter["windows.txt"]) == (File(b"logo.png", "link"), "one\r\n")
    assert "old.py" not in solved_files(task)
    assert list(task.hidden_files) == ["test_adder.py"]
    given = repr((task.starter, task.statement, task.terms.id, task.terms.name))
    for secret in (SECRET_SUM, "a + b", FIX_MESSAGE, *git(repository, "log", "--format=%h").split()):
        assert secret not in given


def test_a_bundle_and_a_zip_give_the_same_task_and_nothing_of_theirs_runs(repository, tmp_path):
    expected = task_from_git(repository, OPTIONS)
    git(repository, "bundle", "create", "--quiet", "../sums.bundle", "--all")
    mark = f"touch {tmp_path / 'ran'}"
    for key in ("core.fsmonitor", "core.pager", "filter.all.smudge", "diff.all.textconv", "core.alternateRefsCommand"):
        git(repository, "config", key, mark)
    (repository / ".git/info/attributes").write_text("* filter=all diff=all\n")
    for hook in ("post-checkout", "reference-transaction"):
        (repository / ".git/hooks" / hook).write_text(f"#!/bin/sh\n{mark}\n")
        (repository / ".git/hooks" / hook).chmod(0o755)
    (repository / "outside").unlink()
    archive = shutil.make_archive(str(tmp_path / "sums"), "zip", tmp_path, "sums")
    for source in (tmp_path / "sums.bundle", tmp_path / archive, repository):
        assert task_from_git(source, OPTIONS) == expected
    assert not (tmp_path / "ran").exists()


def test_a_zip_cannot_borrow_the_objects_of_a_repository_on_the_server(repository, tmp_path):
    git(tmp_path, "clone", "--quiet", "--shared", "--no-checkout", "sums", "borrower")
    archive = shutil.make_archive(str(tmp_path / "borrower"), "zip", tmp_path, "borrower")
    with pytest.raises(BadInput):
        task_from_git(tmp_path / archive, OPTIONS)


@pytest.mark.parametrize(
    ("refs", "message"),
    [
        (("nowhere", "main"), "no commit 'nowhere'"),
        (("--all", "main"), "no commit '--all'"),
        (("main", "main"), "nothing to solve"),
    ],
)
def test_a_wrong_ref_is_named_and_writes_nothing(repository, tmp_path, refs, message):
    options = GitTaskOptions(project="sums", starter=refs[0], solution=refs[1], test_command="true")
    with pytest.raises(BadInput, match=message):
        write_task_from_git(repository, options, tmp_path / "task")
    assert list(tmp_path.iterdir()) == [repository]


def test_what_is_no_repository_or_too_large_or_in_the_way_is_refused(repository, tmp_path, monkeypatch):
    (tmp_path / "text").write_text("hello")
    with pytest.raises(BadInput, match="not a git bundle or a zip"):
        task_from_git(tmp_path / "text", OPTIONS)
    git(repository, "archive", "--output", "../plain.zip", "main")
    with pytest.raises(BadInput, match=r"no \.git folder"):
        task_from_git(tmp_path / "plain.zip", OPTIONS)
    with pytest.raises(Conflict, match="already exists"):
        write_task_from_git(repository, OPTIONS, repository)
    monkeypatch.setattr("workprint.tasks.from_git.MAX_BYTES", 100)
    with pytest.raises(TooLarge):
        task_from_git(repository, OPTIONS)
