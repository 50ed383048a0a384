"""Every file in ../shared/cases gives its stated result through `workprint score`."""

import json

import pytest
from typer.testing import CliRunner

from workprint.cli.main import build_cli


class Scored:
    def __init__(self, result):
        file, signals = result["files"]["main.py"], result["feature_vector"]["signal_values"]
        self.clean = result["integrity"]["verdict"] == "clean"
        self.band = result["haci_band"]
        self.exact = file["replay"] == "exact"
        self.spans = file["spans"]
        self.pastes = signals["total_paste_events"]
        self.seconds = signals["session_duration"]

    def chars(self, origin, via=None):
        return sum(span["end"] - span["start"] for span in self.spans if (span["origin"], span["via"]) == (origin, via))

    def share(self, origin, via=None):
        return self.chars(origin, via) / self.spans[-1]["end"]


STATED = {
    "formatter": lambda s: s.clean and s.share("typed") >= 0.9,
    "completion": lambda s: (
        {span["origin"] for span in s.spans} == {"typed", "tool"}
        and s.chars("tool") == len("OrderedDict")
        and not s.pastes
    ),
    "input-method": lambda s: s.exact and s.share("typed") == 1 and not s.pastes,
    "moved-own-code": lambda s: s.clean and s.share("typed") == 1,
    "retyped-answer": lambda s: s.share("ai", "retyped") >= 0.9 and s.band == "low",
    "agent-through-shell": lambda s: s.share("ai", "agent") >= 0.9,
    "unseen-source": lambda s: s.share("external", "pasted") == 1,
    "laptop-asleep": lambda s: s.clean and s.seconds < 120,
    "clock-set-back": lambda s: s.clean and s.exact and 20 < s.seconds < 120,
}


@pytest.mark.parametrize("case", STATED)
def test_a_case_gives_its_stated_result(shared, case):
    done = CliRunner().invoke(build_cli(), ["score", str(shared / "cases" / f"{case}.json"), "--json"])
    scored = Scored(json.loads(done.stdout))
    assert STATED[case](scored), vars(scored)


def test_no_case_is_left_out(shared):
    assert {file.stem for file in (shared / "cases").glob("*.json")} == set(STATED)
