import plistlib

import pytest

from workprint.recorder.desktop.apps import App, identify
from workprint.recorder.desktop.macos import front_window
from workprint.recorder.desktop.window import Box, Window


@pytest.mark.parametrize(
    ("category", "programs"),
    [
        ("browser", ["msedge", "chrome", "Google Chrome", "Google-chrome", "firefox-esr", "Safari", "Brave Browser"]),
        ("editor", ["Code", "Code - Insiders", "Cursor", "pycharm64", "jetbrains-pycharm", "Sublime Text"]),
        ("terminal", ["WindowsTerminal", "Terminal", "iTerm2", "Gnome-terminal", "XTerm", "conhost"]),
        ("other", ["Slack", "ChatGPT", "explorer", "Finder", "Archive Utility", "Barcode"]),
    ],
)
def test_programs_by_their_names_on_each_system(tmp_path, category, programs):
    for program in programs:
        assert identify(Window(program, None, "A title"), tmp_path) == App(category, program, managed=False)


@pytest.mark.parametrize(
    ("title", "category", "managed"),
    [
        ("Python CLI · Workprint - Google Chrome", "other", True),
        ("Workprint — Mozilla Firefox", "other", True),
        ("Python CLI · Workprint and 3 more pages - Personal - Microsoft\u200b Edge", "other", True),
        ("Python CLI · Workprint und 12 weitere Seiten - Persönlich – Microsoft\u200b Edge", "other", True),
        ("● main.py - work - Workprint editor - Chromium", "editor", True),
        ("Workprint task answers - Google Chrome", "browser", False),
        ("ChatGPT - Google Chrome", "browser", False),
        (None, "browser", None),
    ],
)
def test_our_own_pages_are_told_apart_in_an_everyday_browser(tmp_path, title, category, managed):
    app = identify(Window("chrome", None, title), tmp_path)
    assert (app.category, app.managed, app.own_profile) == (category, managed, False)
    assert app.name in ("chrome", "Workprint", "Workprint editor")


def test_on_macos_the_front_window_is_not_a_menu_or_a_tooltip():
    def entry(program, layer, height):
        bounds = {"X": 10, "Y": 25.0, "Width": 800, "Height": height}
        keys = {"OwnerName": program, "OwnerPID": 7, "Number": 42, "Layer": layer, "Alpha": 1, "Bounds": bounds}
        return {f"kCGWindow{key}": value for key, value in keys.items()}

    windows = [entry("Dock", 20, 900), entry("Mail", 0, 22), entry("Safari", 0, 600), entry("Code", 0, 600)]
    listed = plistlib.dumps(windows, fmt=plistlib.FMT_BINARY)
    assert front_window(listed) == Window("Safari", 7, None, Box(10, 25, 800, 600), 42)
