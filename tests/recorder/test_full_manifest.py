"""Whole sessions with the real controller, VS Code, Chromium and X server, against stand-in sites."""

import time

from tests.support.disturbed_session import disturbed_session
from tests.support.full_session import full_workstation
from tests.support.parts import eventually
from tests.support.sites import SNIPPET

STARTER = {"main.py": "from collections import Counter\n\n", "limits.json": '{"top": 3}'}


def test_an_honest_session_waits_for_each_stream_is_clean_and_gives_every_signal(
    playwright, own_server, sites, tmp_path
):
    browser = tmp_path / "a browser that is installed late"
    with full_workstation(playwright, own_server, sites, tmp_path, browser) as workstation:
        controller = workstation.start(STARTER).controller
        end = controller.page.get_by_role("button", name="End And")
        controller.wait_for("awaiting_ide_stream")
        assert end.is_disabled()
        workstation.editor = controller.open_editor()
        controller.wait_for("awaiting_browser_stream")
        assert end.is_disabled()
        browser.symlink_to(sites.browser)
        controller.page.bring_to_front()
        controller.page.get_by_role("button", name="Reopen").click()
        controller.page.get_by_text("The assessment browser is open").wait_for()

        surfer = workstation.open_editor_and_browser().to_browser()
        surfer.page.goto("https://www.google.com/search?q=python+counter")
        surfer.page.goto("https://docs.python.org/3/library/collections.html")
        surfer.signs_in()
        surfer.asks("What does Counter.most_common return when words have the same count?")
        surfer.asks("Write a function that gives the three most frequent words", by_button=True)
        surfer.page.locator(".copy").last.click()

        editor = workstation.to_editor()
        editor.open("main.py")
        editor.type("# Ties keep their first order\n")
        # A pause for thought, which the typing signals need.
        time.sleep(2.5)
        editor.type("LIMIT = 3\n")
        editor.keyboard.press("Control+V")
        editor.shows("most_common(3)")
        editor.save()
        editor.type("\n")
        editor.keyboard.press("Shift+Tab")
        editor.type("print(most_common(words))")
        editor.save()
        assert editor.run("python main.py")["exit_code"] == 1

        editor.open("main.py")
        editor.keyboard.press("Shift+Home")
        for key in ("Control+C", "Backspace", "Control+Z", "Control+Shift+Z"):
            editor.keyboard.press(key)
        editor.type("print(most_common('abca'))")
        editor.save()
        assert editor.run("python main.py")["exit_code"] == 0
        editor.open("limits.json")
        editor.type(",")
        eventually(lambda: [one for one in controller.spooled("ide.diagnostics.changed") if one["payload"]["errors"]])
        editor.keyboard.press("Backspace")
        editor.save()
        result, events = controller.end(), controller.events()

    assert (result["integrity"]["verdict"], result["integrity"]["flags"]) == ("clean", [])
    assert sorted(result["integrity"]["required_streams_present"]) == ["browser", "desktop", "ide"]
    kinds = [event["event_type"] for event in events]
    assert (kinds.count("browser.ai.prompt"), kinds.count("browser.ai.response")) == (2, 2)
    assert "secret" not in str(events)
    text, spans = (workstation.workspace / "main.py").read_text(), result["files"]["main.py"]["spans"]
    pasted = [text[span["start"] : span["end"]] for span in spans if (span["origin"], span["via"]) == ("ai", "pasted")]
    assert "".join(pasted) == SNIPPET
    assert not workstation.folder.exists()

    signals = result["feature_vector"]["signal_values"]
    assert len(signals) == 51
    assert [name for name, value in signals.items() if value is None] == []
    counted = ("total_prompts_sent", "total_paste_events", "total_copy_events", "undo_events", "redo_events")
    assert [signals[name] for name in counted] == [2, 1, 1, 1, 1]
    assert (signals["run_compile_events"], signals["max_paste_length"]) == (2, len(SNIPPET))
    assert signals["browser_to_editor_ratio"] > 0


def test_unlisted_sites_are_named_while_a_changed_chat_page_and_wayland_only_lessen_the_evidence(
    playwright, own_server, sites, tmp_path
):
    with full_workstation(playwright, own_server, sites, tmp_path, wayland=True) as workstation:
        surfer = workstation.start(STARTER).open_editor_and_browser().to_browser()
        surfer.signs_in()
        surfer.page.goto("https://docs.python.org.example.com/3/")
        surfer.page.goto("https://www.google.com/url?to=https://answers.example/task")
        surfer.page.goto("https://claude.ai/?layout=redesigned")
        surfer.asks("Write a function that gives the three most frequent words")
        surfer.page.locator(".copy").last.click()
        editor = workstation.to_editor()
        editor.open("main.py")
        editor.keyboard.press("Control+V")
        editor.shows("most_common(3)")
        result = workstation.controller.end()

    assert not workstation.controller.events("os.focus.changed")
    signals = {signal["name"]: signal for signal in result["feature_vector"]["signals"]}
    for name in ("focus_switch_count", "browser_to_editor_ratio"):
        assert (signals[name]["completeness"], signals[name]["value"] > 0) == ("partial", True)
    integrity = result["integrity"]
    assert (integrity["verdict"], integrity["flags"]) == ("review", ["unsupported_site_visited"])
    [finding] = integrity["findings"]
    assert "2 sites" in finding["fact"]
    assert "docs.python.org.example.com" in finding["fact"]
    assert "answers.example" in finding["fact"]
    assert any("could not be read" in note for note in integrity["notes"])


def test_a_stopped_worker_a_reloaded_editor_and_a_restarted_server_lose_nothing(playwright, sites, tmp_path):
    outcome = disturbed_session(playwright, sites, tmp_path, seed=0)
    assert outcome.faults == []
    assert min(outcome.worker_stops, outcome.reloads, outcome.restarts) >= 1
