import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.repositories import git
from workprint.console.work.patch import make_patch
from workprint.contract.files import File
from workprint.filetree import as_file, changes_between, overlay, write_tree
from workprint.tasks.files import read_path

CONTENTS = st.one_of(
    st.text("ab \n\r\f-+\\é", max_size=30),
    st.builds(File, st.binary(max_size=120), st.sampled_from(["file", "executable"])),
    st.just(File(b"target", "link")),
)
CHANGES = st.dictionaries(st.sampled_from(["a", "a/b", "with space.txt", "é/it's", "c.py"]), CONTENTS, max_size=4)


def tree(changes):
    """Laid down one at a time, so that no name is both a file and a folder."""
    files = {}
    for path, content in changes.items():
        files = overlay(files, {path: content})
    return {path: as_file(content) for path, content in files.items()}


@settings(max_examples=60, deadline=None)
@given(CHANGES.map(tree), CHANGES.map(tree))
def test_git_turns_the_starter_into_the_work_with_the_patch(starter, work):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "starter")
        write_tree(folder, starter)
        Path(scratch, "patch").write_bytes(make_patch(starter, changes_between(starter, work)))
        git(folder, "apply", "--allow-empty", "--whitespace=nowarn", "../patch")
        assert read_path(folder) == work
