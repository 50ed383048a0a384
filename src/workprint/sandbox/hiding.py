"""A looser sandbox, for a program that the operator chose and that needs their files, devices and network."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def hiding_prefix(hidden: Sequence[Path]) -> list[str]:
    """The words to put before a command, so that it sees neither these folders nor any process but its own.

    It cannot change Workprint's code either. The list is empty where bubblewrap is missing or does not work.
    """
    if not (bwrap := shutil.which("bwrap")):
        return []
    prefix = [bwrap, "--unshare-user", "--unshare-pid", "--cap-drop", "ALL", "--die-with-parent"]
    prefix += ["--dev-bind", "/", "/", "--proc", "/proc"]
    for folder in {_PACKAGE.resolve(), Path(sys.prefix).resolve()}:
        prefix += ["--ro-bind", str(folder), str(folder)]
    for folder in (folder.resolve() for folder in hidden if folder.is_dir()):
        prefix += ["--tmpfs", str(folder)]
    prefix.append("--")
    trial = subprocess.run([*prefix, sys.executable, "-I", "-S", "-c", ""], capture_output=True)
    return [] if trial.returncode else prefix
