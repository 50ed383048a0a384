"""Every signal against a value worked out by hand from its definition."""

from math import log
from pathlib import Path

import pytest

from workprint.analysis.catalogue import catalogue
from workprint.analysis.score import analyse
from workprint.synthetic.builder import SessionBuilder

BODY = "    a = 1\n    return a\n"
SNIPPET = "def tally(words):\n    totals = {word: words.count(word) for word in set(words)}\n    return totals\n"


class Timed(SessionBuilder):
    def at(self, seconds):
        return self.waits(seconds - self.elapsed_ms / 1000)

    def prompt(self, number, text):
        return self.emit("ide", "ide.ai.prompt", prompt_id=f"p{number}", prompt_text=text)

    def response(self, number, text):
        return self.emit("ide", "ide.ai.response", prompt_id=f"p{number}", response_id=f"r{number}", response_text=text)


def editing():
    s = Timed()
    s.at(10).edits("a").at(10.1).edits("b").at(10.4).edits("c")
    s.at(15.4).edits("d").at(15.6).edits("", deleted=1)
    s.at(26.6).edits("e").copies("abc")
    s.at(29.6).pastes("0123456789").at(39.6).pastes("x" * 30)
    s.emit("ide", "ide.command.executed", command_id="undo").edits("", "undo", deleted=30)
    s.edits("x" * 30, "redo").edits("", "undo", deleted=30)
    return s.runs("python main.py").runs("ls -l", kind="other").tests().agent_tests()


def evolving():
    s = Timed(files={"main.py": "def f():\n"})
    s.types(BODY).saves().saves()
    s.replaces(BODY, "    # doubled\n    b = 2\n    return b\n").saves()
    s.emit("ide", "ide.command.executed", command_id="editor.action.rename")
    s.at(99).sees_errors(2).sees_errors(1).sees_errors(3).at(129).sees_errors(0)
    s.at(200).types("f()\n").at(207).tests(passed=False).at(217).tests()
    return s


def prompting():
    s = Timed(problem_statement="tally the words")
    s.at(10).prompt(1, "write tally words").response(1, f"```python\n{SNIPPET}```").at(19).pastes(SNIPPET)
    s.at(40).moves_after("return totals").types(".items()")
    s.at(100).prompt(2, "explain tally words").response(2, "It counts.")
    s.at(150).prompt(3, "TypeError again").response(3, "Pass a list.").at(180).edits("\n")
    s.at(390).prompt(4, "write parse").response(4, "No.")
    return s.at(398)


def working():
    s = Timed()
    s.at(20).edits("x").at(48).runs().at(60).runs()
    s.at(100).edits("y").at(108).tests()
    s.at(120).focuses("browser").at(170).focuses("editor").at(200).idles(100).sleeps(1000)
    return s.waits(148)


EXPECTED = {
    editing: {
        "total_insert_events": 8,  # five letters, two pastes and a redo
        "total_delete_events": 3,
        "total_copy_events": 1,
        "total_paste_events": 2,
        "avg_paste_length": 20,
        "max_paste_length": 30,
        "paste_to_insert_ratio": 2 / 8,
        "undo_events": 2,
        "redo_events": 1,
        "run_compile_events": 2,  # neither `ls` nor the agent's run
        "avg_typing_speed": 2 / 0.6 * 60,  # "b" and "c" came within the 0.6 s of bursts
        "typing_burst_count": 3,
        "typing_pause_frequency": 2,
        "avg_pause_duration": (5 + 11) / 2,
        "longest_pause": 11,
        "key_latency_mean": (100 + 300 + 200) / 3,
        "key_latency_variance": (100**2 + 100**2 + 0) / 3,
        "paste_after_idle_time": (4 + 10) / 2,
        "typing_vs_paste_ratio": 5 / 40,
    },
    evolving: {
        "code_edit_distance": 41 / 50,  # the 9 characters of the starter are still there
        "total_code_versions": 3,  # two saves that changed it, and the unsaved call
        "avg_lines_added_per_revision": (2 + 3 + 1) / 3,
        "avg_lines_removed_per_revision": 2 / 3,
        "refactor_frequency": 2,
        "compile_error_count": 2 + 2,
        "error_fix_time": (30 + 10) / 2,
        "code_rewrite_ratio": 2 / 6,
        "function_rewrite_count": 1,
        "comment_addition_count": 1,
    },
    prompting: {
        "total_prompts_sent": 4,
        "avg_prompt_length": (17 + 19 + 15 + 11) / 4,
        "max_prompt_length": 19,
        "prompt_similarity_to_problem": (2 / 4 + 2 / 4 + 0 + 0) / 4,
        "prompt_refinement_count": 1,
        # Eleven words, TypeError being two: three of them twice, and five once.
        "prompt_entropy": (6 / 11 * log(11 / 2) + 5 / 11 * log(11)) / log(11),
        "clarification_prompt_ratio": 1 / 4,
        "solution_request_ratio": 2 / 4,
        "debugging_prompt_ratio": 1 / 4,
        "ai_response_acceptance_rate": 1 / 4,
        "ai_output_edit_distance": len(".items()"),
        "prompt_to_code_latency": (10 + 30) / 2,
        "time_to_first_ai_prompt": 10,
        "ai_usage_early_ratio": 2 / 4,
        "ai_usage_late_ratio": 1 / 4,
    },
    working: {
        "session_duration": 450,
        "time_to_first_code": 20,
        "iteration_cycle_count": 2,
        "avg_cycle_duration": (30 + 10) / 2,
        "focus_switch_count": 2,
        "browser_to_editor_ratio": 50 / 400,
        "idle_ratio": 100 / 450,
    },
}


def signals(session):
    return {signal.name: signal for signal in analyse(session.record()).feature_vector.signals}


@pytest.mark.parametrize(("story", "name"), [(story, name) for story, values in EXPECTED.items() for name in values])
def test_value(story, name):
    session = story()
    signal = signals(session)[name]
    assert signal.value == pytest.approx(EXPECTED[story][name], abs=1e-4)
    assert signal.completeness == "complete"
    assert signal.evidence
    assert set(signal.evidence) <= {event["event_id"] for event in session.events()}


def test_all_51_signals_have_a_worked_value():
    worked = [name for values in EXPECTED.values() for name in values]
    assert len(worked) == 51
    assert set(worked) == set(signals(SessionBuilder()))


def test_absent_evidence_is_null_and_a_real_zero_is_zero():
    found = signals(SessionBuilder(streams=["ide"]).types("x = 1\n").saves())
    absent = ["avg_paste_length", "avg_prompt_length", "compile_error_count", "focus_switch_count", "idle_ratio"]
    assert [(found[name].value, found[name].completeness) for name in absent] == [(None, "missing")] * 5
    assert found["total_paste_events"].value == found["total_prompts_sent"].value == 0


def test_without_the_editor_nothing_is_said_of_editing():
    record = SessionBuilder().waits(30).record()
    record.events = [event for event in record.events if event.source == "desktop"]
    values = analyse(record).feature_vector.signal_values
    assert {name for name, value in values.items() if value is not None} == {
        "session_duration",
        "focus_switch_count",
        "browser_to_editor_ratio",
        "idle_ratio",
    }


def test_the_clients_own_focus_stands_in_where_the_system_reports_none():
    s = Timed(streams=["ide", "browser"]).emit("ide", "ide.focus.changed", focused=True)
    s.at(30).emit("ide", "ide.focus.changed", focused=False).emit("browser", "browser.focus.changed", focused=True)
    s.at(50).emit("browser", "browser.focus.changed", focused=False).emit("ide", "ide.focus.changed", focused=True)
    found = signals(s.at(98))
    assert (found["focus_switch_count"].value, found["focus_switch_count"].completeness) == (2, "partial")
    assert (found["browser_to_editor_ratio"].value, found["browser_to_editor_ratio"].completeness) == (0.25, "partial")


def test_a_turn_reported_by_the_editor_and_the_gateway_counts_once():
    s = Timed().prompt(1, "write tally").emit("ai", "ai.prompt", prompt_id="p1", prompt_text="write tally")
    s.waits(3).emit("ai", "ai.response", prompt_id="p1", response_id="r1", response_text=SNIPPET).response(1, SNIPPET)
    result = analyse(s.pastes(SNIPPET).record())
    assert [prompt.event_id for prompt in result.prompts] == ["ai-1"]
    assert result.feature_vector.signal_values["ai_response_acceptance_rate"] == 1


def test_idle_reports_that_overlap_count_once():
    s = Timed().edits("x").at(60).emit("desktop", "os.idle", idle_seconds=60)
    s.at(120).emit("desktop", "os.idle", idle_seconds=120).edits("y").at(238)
    assert signals(s)["idle_ratio"].value == 0.5


def test_the_reference_page_is_current():
    page = Path(__file__).parents[3] / "docs" / "signals.md"
    assert page.read_text(encoding="utf-8") == catalogue() + "\n", "run the command at the top of docs/signals.md"


def test_auto_save_adds_no_revisions():
    by_hand, automatic = SessionBuilder(), SessionBuilder()
    for line in ("a = 1\n", "b = 2\n"):
        by_hand.types(line).saves().tests()
        for key in line:
            automatic.types(key).saves(automatic=True)
        automatic.tests()

    for session in (by_hand, automatic):
        values = analyse(session.record()).feature_vector.signal_values
        assert (values["total_code_versions"], values["avg_lines_added_per_revision"]) == (2, 1)
