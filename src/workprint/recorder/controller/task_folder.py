"""Sets up a candidate's folder: the task's starter, as a git repository with one commit, and then their work so far."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from workprint.contract.errors import Unavailable
from workprint.contract.files import Files
from workprint.contract.invitations import Admission
from workprint.filetree import read_zip_entry
from workprint.recorder.controller.folders import write_files
from workprint.recorder.link import ServerLink

_GIT_SETTINGS = (
    *("user.name=Workprint", "user.email=workprint@localhost", "init.defaultBranch=main"),
    *("core.autocrlf=false", "core.safecrlf=false", "gc.auto=0", "maintenance.auto=false"),
)


def fetch_starter(link: ServerLink, admission: Admission) -> Files:
    if not admission.unsent:
        return admission.starter
    with tempfile.TemporaryFile() as file:
        link.download(f"/api/sessions/{admission.session_id}/starter.zip", file)
        try:
            with zipfile.ZipFile(file) as archive:
                return {entry.filename: read_zip_entry(archive, entry) for entry in archive.infolist()}
        except zipfile.BadZipFile:
            raise Unavailable("The task's files did not arrive whole. Nothing is lost: try again.") from None


def set_up_folder(folder: Path, starter: Files, admission: Admission) -> list[str]:
    """Gives the paths of the files that already differ from the starter."""
    write_files(folder, starter)
    _commit_everything(folder)
    for path in starter.keys() - admission.files.keys() - admission.unsent.keys():
        (folder / path).unlink()
        # A new file may have the name of a folder that this leaves empty.
        with contextlib.suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (folder / parent).rmdir()
    changed = {path: text for path, text in admission.files.items() if admission.starter.get(path) != text}
    for path in changed.keys() & starter.keys():
        if (folder / path).is_symlink():
            (folder / path).unlink()
    write_files(folder, changed)
    return list(changed)


def _commit_everything(folder: Path) -> None:
    """The task does not need git, so a machine on which it is missing or fails still starts."""
    if (git := shutil.which("git")) is None:
        return
    # The candidate's own settings could sign the commit or run hooks, and either may wait for an answer.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull}
    options = [word for setting in _GIT_SETTINGS for word in ("-c", setting)]
    for command in (["init", "--template="], ["add", "--all", "--force"], ["commit", "--quiet", "-m", "Starter"]):
        if subprocess.run([git, *options, *command], cwd=folder, env=environment, capture_output=True).returncode:
            return
