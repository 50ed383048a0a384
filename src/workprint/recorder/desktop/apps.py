"""Classifies a window's application, and tells whether it is the session's own editor or browser."""

import os
import re
from pathlib import Path

from msgspec import Struct

from workprint.recorder.desktop.window import Window
from workprint.recorder.processes import command_line

# Each is matched against the whole of a program's name: its file on Windows, its class on X11, its name on macOS.
CATEGORIES = {
    "browser": r"(google[ -])?chrome([ -](beta|dev|canary|unstable|stable))?|chromium(-browser)?|msedge"
    r"|microsoft[ -]edge.*|(org\.mozilla\.)?firefox.*|librewolf|waterfox|zen(-browser)?|safari|brave([ -]browser)?"
    r"|opera( gx)?|vivaldi.*|arc|epiphany|falkon|comet|dia|chatgpt atlas",
    "editor": r"(visual studio )?code([ -]+(oss|insiders))?|(vs)?codium|cursor|windsurf|kiro|antigravity"
    r"|(dev\.zed\.)?zed|geany|gedit"
    r"|sublime[ _]text|notepad\+\+|gvim|macvim|neovide|emacs|devenv|xcode|eclipse|spyder|thonny|kate|jetbrains-.*"
    r"|(pycharm|idea|intellij idea|webstorm|clion|goland|rider|phpstorm|rubymine|rustrover)(64)?",
    "terminal": r".*terminal.*|.*term2?|cmd|conhost|openconsole|powershell|pwsh|mintty|konsole|alacritty|kitty"
    r"|.*wezterm.*|.*ghostty|warp|tilix|terminator|urxvt|.*ptyxis",
}

# Matches the title of a Workprint page. The browser may add its name after a dash, and Edge adds a tab count.
_OUR_PAGE = re.compile(r"\bWorkprint( editor)?(?=$|\s[-–—]\s|\D{1,12}\d)")


class App(Struct, frozen=True):
    category: str
    name: str
    # None for an everyday browser whose title is withheld, since it may be showing one of our pages.
    managed: bool | None
    # The whole window is ours, and not only its front tab.
    own_profile: bool = False


def identify(window: Window, session_folder: Path) -> App:
    name = window.program or "Unknown"
    command = os.path.normcase(command_line(window.pid)) if window.pid else ""
    for category in ("editor", "browser"):
        if os.path.normcase(f"--user-data-dir={session_folder / category}") in command:
            return App(category, name, managed=True, own_profile=True)

    category = next((kind for kind, names in CATEGORIES.items() if re.fullmatch(names, name.lower())), "other")
    if category != "browser":
        return App(category, name, managed=False)
    if window.title is None:
        return App(category, name, managed=None)
    if page := _OUR_PAGE.search(window.title):
        return App("editor" if page[1] else "other", page[0], managed=True)
    return App(category, name, managed=False)
