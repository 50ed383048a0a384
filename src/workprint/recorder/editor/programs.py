"""Finds an editor on this machine that can be started in a profile of the session's own."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec

from workprint.contract.errors import NotFound

_BUILDS = [
    ("Microsoft VS Code", "Code.exe", "Visual Studio Code", "code"),
    ("VSCodium", "VSCodium.exe", "VSCodium", "codium"),
]
# Editors built on VS Code, such as Cursor, have an AI of their own that cannot be switched off or recorded.
_SUPPORTED_APPLICATIONS = {"code", "code-insiders", "code-oss", "code-server", "codium", "codium-insiders"}
_INSTALL = "Install VS Code, VSCodium or code-server"


class _Product(msgspec.Struct, rename="camel"):
    """The part of an installation's product.json that says what it is."""

    application_name: str = "code"
    name_short: str = "another editor"
    # The name of the portable data folder on macOS.
    portable: str | None = None
    # Set by the Windows installers, whose installations are never portable.
    target: str | None = None


def find_editor(
    chosen: str | None = None, environment: Mapping[str, str] = os.environ, platform: str = sys.platform
) -> Path:
    if chosen:
        found = shutil.which(str(Path(chosen).expanduser()), path=environment.get("PATH"))
        if not found:
            raise NotFound(f"WORKPRINT_EDITOR is {chosen}, and there is no such program. Correct it, or unset it.")
        programs = [Path(found).absolute()]
    else:
        programs = [program for program in _usual_places(environment, platform) if program.is_file()]
    reasons = []
    for program in programs:
        if not (reason := _why_unusable(program, platform)):
            return program
        reasons.append(f"{program} {reason}")
    raise NotFound(
        reasons[0] if reasons else f"VS Code was not found. {_INSTALL}, or set WORKPRINT_EDITOR to its program."
    )


def _usual_places(environment: Mapping[str, str], platform: str) -> Iterator[Path]:
    def on_path(name: str) -> list[Path]:
        """Every match, because another editor's `code` may stand ahead of the real one."""
        folders = environment.get("PATH", os.defpath).split(os.pathsep)
        return [Path(found).absolute() for folder in folders if (found := shutil.which(name, path=folder))]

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


def _why_unusable(program: Path, platform: str) -> str | None:
    """Why this editor cannot be used, as the end of a sentence that starts with its path, or None if it can.

    A wrapper such as a snap cannot be inspected, and is accepted.
    """
    program = program.resolve()
    if program.parent.name == "remote-cli":
        return "only opens files in the editor that this terminal belongs to. Run Workprint on your own computer."
    folder = program.parent.parent if program.parent.name == "bin" else program.parent
    product = _read_product(folder)
    if product and product.application_name not in _SUPPORTED_APPLICATIONS:
        return f"starts {product.name_short}, which Workprint cannot record. {_INSTALL}."
    if platform != "win32" and any((folder / build[1]).exists() for build in _BUILDS):
        return (
            "starts the editor on Windows, which Workprint cannot record from WSL. "
            "Run Workprint in PowerShell, or install code-server in WSL."
        )
    if product and product.target is None and _portable_data(folder, product, platform).exists():
        # Portable mode ignores --user-data-dir, so the session would run in the person's everyday profile.
        return f"is a portable installation, which cannot keep the session apart from your own settings. {_INSTALL}."
    return None


def _read_product(folder: Path) -> _Product | None:
    # On macOS it is beside bin/. On Windows, newer releases keep resources/ in a folder named for their commit.
    for pattern in ("product.json", "resources/app/product.json", "[0-9a-f]" * 10 + "/resources/app/product.json"):
        for file in folder.glob(pattern):
            try:
                return msgspec.json.decode(file.read_bytes(), type=_Product)
            except (OSError, msgspec.DecodeError):
                return None
    return None


def _portable_data(folder: Path, product: _Product, platform: str) -> Path:
    """Where VS Code looks for the folder that switches portable mode on."""
    if platform == "darwin":
        # `folder` is NAME.app/Contents/Resources/app, and the data is beside NAME.app.
        return folder.parent.parent.parent.parent / (product.portable or f"{product.application_name}-portable-data")
    return folder / "data"
