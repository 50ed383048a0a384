from datetime import timedelta

import pytest

from workprint.analysis.evidence import activity
from workprint.analysis.evidence.citations import Citations
from workprint.analysis.evidence.lanes import SLOT_COUNT, lanes, session_times
from workprint.analysis.facts import SessionFacts
from workprint.analysis.replay.playback import playback
from workprint.contract.records import Receipt
from workprint.synthetic.builder import START, SessionBuilder


@pytest.mark.parametrize(
    ("kind", "writer", "imported", "witness"),
    [
        ("remote", "server", False, "server"),
        ("remote", "session", False, "client"),
        ("remote", "admin", False, "imported"),
        ("remote", "server", True, "imported"),
        ("supervised", "server", False, "client"),
        ("synthetic", "server", False, "synthetic"),
    ],
)
def test_only_what_an_out_of_reach_server_wrote_itself_counts_as_seen(kind, writer, imported, witness):
    record = SessionBuilder(kind=kind).record()
    record.receipts = [Receipt(len(record.events), START + timedelta(seconds=5), writer)]
    assert Citations(SessionFacts.of(record), imported).at(0).witness == witness


def test_an_agents_run_is_its_own_report_though_the_server_wrote_it_down():
    record = SessionBuilder(kind="remote").asks("Test it", "Yes", via="gateway").agent_tests().record()
    record.receipts = [Receipt(len(record.events), START + timedelta(seconds=30), "server")]
    cited = Citations(SessionFacts.of(record), False).of(["ai-1", "ai-2", "ai-3"])
    assert [one.witness for one in cited] == ["server", "server", "client"]


def test_the_terminal_has_every_command_without_colour_codes():
    session = SessionBuilder().runs("ls", 0, "\x1b[1;34msrc\x1b[0m\x1b]0;title\x07\n", "other").agent_tests(False)
    shown = [
        (one.command, one.output, one.exit_code, one.by_agent)
        for one in activity.commands(SessionFacts.of(session.record()))
    ]
    assert shown == [("ls", "src", 0, False), ("python -m pytest -q", "", 1, True)]


def test_thinning_a_busy_lane_keeps_its_one_failure():
    session = SessionBuilder().types("total = 1\n")
    for number in range(3 * SLOT_COUNT):
        session.tests(passed=number != 301)
    facts = SessionFacts.of(session.record())
    runs = [mark.kind for mark in lanes(facts, playback(facts.timeline, facts.replay), [])["Runs"]]
    assert runs.count("failed") == 1
    assert SLOT_COUNT * 0.9 < len(runs) <= SLOT_COUNT + 2


def test_a_screenshot_after_sleep_lands_where_the_session_went_on():
    timeline = SessionFacts.of(SessionBuilder().waits(60).sleeps(3600).waits(60).record()).timeline
    moments = [START + timedelta(seconds=seconds) for seconds in (-5, 20, 3680, 9999)]
    assert session_times(timeline, moments) == [0, 20_000, 80_000, timeline.duration_ms]


@pytest.mark.parametrize(
    ("output", "title"),
    [("1 failed", "A command failed"), ("1 passed", "A command succeeded"), ("", "A command ended")],
)
def test_a_piped_run_is_cited_by_its_own_outcome(output, title):
    facts = SessionFacts.of(SessionBuilder().runs("pytest | tail", 0, output, "test").record())
    assert Citations(facts, False).at(facts.runs[0].end_position).title == title
