from types import SimpleNamespace

import pytest
from hypothesis import given, strategies

from workprint.analysis.integrity import CHECKS
from workprint.analysis.signals import CATEGORIES
from workprint.console import signal_titles, words
from workprint.console.names import Names


def veil(name, task=""):
    return Names(hidden=True).veil(SimpleNamespace(candidate_id=name), task)


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("Max Li", "Max wrote max(a) in /home/max as maxli", "••• wrote max(a) in /home/••• as •••••"),
        ("Max Li", r"C:\Users\max\a.py max@host", r"C:\Users\•••\a.py •••@host"),
        ("ana.ruiz@example.com", "RUIZ2 of example.com, a banana", "••••2 of example.com, a banana"),
        ("Grace Count", "grace calls count()", "••••• calls count()"),
        ("李雷", "我是李雷。", "我是••。"),
    ],
)
def test_a_name_is_hidden_and_ordinary_words_are_not(name, text, shown):
    assert veil(name, task="Count the words")(text) == shown


@given(strategies.text(min_size=1, max_size=30))
def test_any_name_is_hidden_and_the_text_keeps_its_length(name):
    hidden = veil(name)(f" {name} ")
    assert len(hidden) == len(name) + 2
    assert "•" in hidden


def test_every_signal_and_flag_has_plain_words():
    assert signal_titles.GROUPS.keys() == {category.name for category in CATEGORIES}
    assert signal_titles.TITLES.keys() == {one.name for category in CATEGORIES for one in category.definitions}
    assert words.FLAGS.keys() == {check.__name__ for check, _ in CHECKS}
