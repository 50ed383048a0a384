"""Finds the editor on this machine."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from workprint.contract.errors import NotFound

_BUILDS = [
    ("Microsoft VS Code", "Code.exe", "Visual Studio Code", "code"),
    ("VSCodium", "VSCodium.exe", "VSCodium", "codium"),
]


def find_editor(
    chosen: str | None = None, environment: Mapping[str, str] = os.environ, platform: str = sys.platform
) -> Path:
    if chosen:
        if found := shutil.which(str(Path(chosen).expanduser()), path=environment.get("PATH")):
            return Path(found).absolute()
        raise NotFound(f"WORKPRINT_EDITOR is {chosen}, and there is no such program. Correct it, or unset it.")
    for program in _usual_places(environment, platform):
        if program.is_file():
            return program
    raise NotFound(
        "VS Code was not found. Install VS Code, VSCodium or code-server, or set WORKPRINT_EDITOR to its program."
    )


def _usual_places(environment: Mapping[str, str], platform: str) -> Iterator[Path]:
    def on_path(name: str) -> list[Path]:
        found = shutil.which(name, path=environment.get("PATH"))
        # In a remote terminal `code` only asks the editor at the other end to open a file.
        return [Path(found).absolute()] if found and "remote-cli" not in found else []

    for folder, program, application, command in _BUILDS:
        if platform == "win32":
            # The program itself, because cmd.exe, which runs code.cmd, misreads & and % in a path.
            if "LOCALAPPDATA" in environment:
                yield Path(environment["LOCALAPPDATA"], "Programs", folder, program)
            yield from (Path(environment[name], folder, program) for name in ["PROGRAMFILES"] if name in environment)
            yield from (script.parent.parent / program for script in on_path(f"{command}.cmd"))
            continue
        if platform == "darwin":
            for applications in (Path("/Applications"), Path(environment.get("HOME", "/"), "Applications")):
                yield applications / f"{application}.app/Contents/Resources/app/bin" / command
        yield from on_path(command)
    yield from on_path("code-server")
