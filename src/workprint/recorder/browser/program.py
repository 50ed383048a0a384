"""Finds the browser's program."""

import os
import shutil
import sys
from pathlib import Path

from workprint.contract.errors import NotFound
from workprint.contract.settings import Settings

WINDOWS = [
    r"Microsoft\Edge\Application\msedge.exe",
    r"Google\Chrome\Application\chrome.exe",
    r"Chromium\Application\chrome.exe",
]
MACOS = ["Microsoft Edge", "Google Chrome", "Chromium"]
LINUX = [
    "microsoft-edge",
    "microsoft-edge-stable",
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
]


def find_browser(settings: Settings) -> str:
    if settings.browser:
        if found := shutil.which(str(Path(settings.browser).expanduser())):
            return found
        raise NotFound(f"WORKPRINT_BROWSER is {settings.browser}, which is not a program. Correct it, or unset it.")
    for place in _usual_places():
        if found := shutil.which(place):
            return found
    raise NotFound("This assessment needs Edge, Chrome or Chromium. Install one, or set WORKPRINT_BROWSER to its path.")


def _usual_places() -> list[str]:
    if sys.platform == "win32":
        roots = [os.environ.get(name) for name in ("PROGRAMFILES(X86)", "PROGRAMFILES", "LOCALAPPDATA")]
        places = [str(Path(root, program)) for program in WINDOWS for root in roots if root]
    elif sys.platform == "darwin":
        roots = [Path("/Applications"), Path.home() / "Applications"]
        places = [str(root / f"{name}.app/Contents/MacOS/{name}") for name in MACOS for root in roots]
    else:
        places = LINUX
    return places
