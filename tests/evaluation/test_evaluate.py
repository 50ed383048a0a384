import hashlib
import json

import msgspec
import pytest
from typer.testing import CliRunner

from tests.support.server import workprint
from workprint.cli.main import build_cli
from workprint.contract.errors import BadInput
from workprint.evaluation.card import measure, section_names, with_table
from workprint.evaluation.conversion import PATH, trace_record
from workprint.evaluation.datasets import DataSets
from workprint.evaluation.figures import Figure, pooled

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def data(shared):
    return DataSets(shared / "data", limit=2)


@pytest.mark.parametrize("number", range(4))
def test_a_real_trace_scores_to_its_published_text_and_is_not_accused(data, number, tmp_path):
    trace, file = data.traces[number], tmp_path / "session.json"
    file.write_bytes(msgspec.json.encode(trace_record(trace)))
    result = json.loads(CliRunner().invoke(build_cli(), ["score", str(file), "--json"]).stdout)
    assert result["files"][PATH]["sha256"] == hashlib.sha256(trace.end_content.encode()).hexdigest()
    assert (result["files"][PATH]["replay"], result["files"][PATH]["chars_by_origin"]["ai"]) == ("exact", 0)
    assert result["integrity"]["verdict"] != "invalid"


@pytest.mark.parametrize("name", section_names())
def test_each_section_gives_figures_within_their_intervals_and_has_a_place_in_the_card(data, name, pytestconfig):
    figures = measure(name, data)
    assert figures and all(figure.low <= figure.estimate <= figure.high for figure in figures)
    card = (pytestconfig.rootpath / "docs" / "model-card.md").read_text(encoding="utf-8")
    assert figures[0].name in with_table(card, name, figures)


def test_origins_meet_their_goals_on_a_sample(shared):
    figures = measure("origins", DataSets(shared / "data", "tuning", limit=12))
    assert [figure for figure in figures if not figure.met and "Reference" not in figure.name] == []


def test_the_halves_share_nobody(shared):
    tuning, held_out = DataSets(shared / "data", "tuning"), DataSets(shared / "data", "held-out")
    assert all(tuning.is_chosen(turn.person) != held_out.is_chosen(turn.person) for turn in tuning.turns)


def test_a_table_replaces_the_last_one_and_says_when_a_goal_is_missed():
    card = "Words.\n<!-- figures: a -->\nold\n<!-- end -->\nMore words."
    written = with_table(card, "a", [Figure("Recall", 0.5, 0.4, 0.6, "9 people", at_least=0.8)])
    assert (
        "| Recall | 50.0% (missed) | 40.0% to 60.0% | 80.0% or more | 9 people |\n<!-- end -->\nMore words." in written
    )
    assert "old" not in written
    with pytest.raises(BadInput, match="no place for b"):
        with_table(card, "b", [])


def test_an_interval_reflects_how_few_the_people_are_and_not_how_many_the_characters():
    assert pooled([(1000, 1000), (0, 1000)]) == (0.5, 0, 1)


def test_a_folder_without_the_data_is_refused_by_name(tmp_path):
    done = workprint("evaluate", tmp_path, "--section", "traces", check=False)
    assert (done.returncode, "sveltecomponent.json.gz is missing" in done.stderr) == (1, True)
