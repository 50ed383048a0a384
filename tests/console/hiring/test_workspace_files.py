"""The browser workspace's files, and what the AI panel does to them."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.hiring import SOLUTION, STARTER, TASK, invite
from tests.support.server import serving
from tests.support.upstream import Reply, scripted_upstream
from tests.support.workspace import Candidate

TESTS = TASK["starter/test_adder.py"]
ANSWER = f"Try this:\n```python\n{SOLUTION}```"


@pytest.fixture(scope="module")
def upstream():
    with scripted_upstream() as provider:
        yield provider


@pytest.fixture(scope="module")
def site(tmp_path_factory, upstream):
    with serving(tmp_path_factory.mktemp("files"), **upstream.settings("openai")) as server:
        yield server


@pytest.fixture
def candidate(site, page):
    return Candidate(page).starts(invite(site))


def chooses(candidate, action):
    candidate.page.locator("summary", has_text="File").click()
    candidate.press(action)


def names(candidate, action, path):
    chooses(candidate, action)
    candidate.page.locator("#naming input").fill(path)
    candidate.press("Save")


def deletes(candidate, path):
    candidate.press(path)
    candidate.page.once("dialog", lambda dialog: dialog.accept())
    chooses(candidate, "Delete this file")


def gets_answer(candidate, upstream, answer):
    upstream.script(answer)
    candidate.asks("How?")
    expect(candidate.page.locator(".answer").last).to_have_attribute("aria-busy", "false")


def button(candidate, name):
    return candidate.page.get_by_role("button", name=name, exact=True).last


def dialog(candidate):
    return candidate.page.get_by_role("dialog")


def submitted(candidate, site):
    """The files and the result, which must have nothing against the candidate."""
    candidate.submits()
    result = candidate.is_done(site)
    assert (result["integrity"]["verdict"], result["integrity"]["flags"]) == ("clean", [])
    assert {file["replay"] for file in result["files"].values()} == {"exact"}
    return candidate.files(site), result


def events(candidate, site):
    return site.admin.get(f"/api/sessions/{candidate.session_id}/events").json()["events"]


def origins(result, path):
    return {origin: chars for origin, chars in result["files"][path]["chars_by_origin"].items() if chars}


def test_replace_file_follows_its_file_through_edits_a_rename_and_a_reload(candidate, site, upstream):
    gets_answer(candidate, upstream, ANSWER)
    candidate.goes_to_the_end()
    candidate.keys.type("# mine")
    names(candidate, "Rename this file", "sums.py")
    names(candidate, "New file", "adder.py")
    candidate.page.reload()
    candidate.press("test_adder.py")

    button(candidate, "Replace file").click()
    expect(dialog(candidate).get_by_role("combobox")).to_have_value("sums.py")
    expect(dialog(candidate)).to_contain_text("sums.py has changed since you asked")
    assert dialog(candidate).locator("del").all_text_contents() == ["-     return 0", "- # mine"]
    assert dialog(candidate).locator("ins").all_text_contents() == ["+     return a + b"]
    candidate.press("Cancel")
    expect(candidate.code).to_contain_text("import unittest")
    button(candidate, "Replace file").click()
    candidate.press("Replace")
    expect(candidate.code).to_be_focused()

    files, _ = submitted(candidate, site)
    assert files == {"adder.py": "", "sums.py": SOLUTION, "test_adder.py": TESTS}


def test_replace_file_makes_a_deleted_file_again(candidate, site, upstream):
    gets_answer(candidate, upstream, ANSWER)
    deletes(candidate, "adder.py")
    button(candidate, "Replace file").click()
    expect(dialog(candidate)).to_contain_text("There is no adder.py now")
    candidate.press("Create")

    files, result = submitted(candidate, site)
    assert files == {"adder.py": SOLUTION, "test_adder.py": TESTS}
    assert result["hidden_tests"]["outcomes"][0]["passed"]


def test_replace_file_goes_to_the_file_that_the_answer_names(candidate, upstream):
    targets = {
        "```python test_adder.py\nx = 1\n```": "test_adder.py",
        '```python title="test_adder.py"\nx = 1\n```': "test_adder.py",
        "**`test_adder.py`:**\n```python\nx = 1\n```": "test_adder.py",
        "```python\n# test_adder.py\nx = 1\n```": "test_adder.py",
        "```python lib/new.py\nx = 1\n```": "lib/new.py",
        "To make test_adder.py pass:\n```python\nx = 1\n```": "adder.py",
        "### os.path\n```python\nx = 1\n```": "adder.py",
        "```python node_modules/x.py\nx = 1\n```": "node_modules/x.py",
    }
    gets_answer(candidate, upstream, "\n\n".join(targets))
    found = []
    for replace in candidate.page.get_by_role("button", name="Replace file").all():
        candidate.keys.press("Escape")
        replace.click()
        found.append(dialog(candidate).get_by_role("combobox").input_value())
    assert found == list(targets.values())
    candidate.press("Create")
    expect(dialog(candidate)).to_contain_text("It would not be submitted")


def test_a_double_click_does_each_thing_once(candidate, site, upstream):
    line = "TOTAL = add(20, 22)\n"
    upstream.script(f"```python\n{line}```")
    candidate.page.get_by_label("Your question").fill("How?")
    button(candidate, "Send").dblclick()
    candidate.goes_to_the_end()
    button(candidate, "Apply").dblclick()
    expect(candidate.code).to_contain_text("TOTAL")
    candidate.press("test_adder.py")
    button(candidate, "Replace file").dblclick()
    dialog(candidate).get_by_role("combobox").select_option("test_adder.py")
    expect(dialog(candidate)).to_contain_text("import unittest")
    button(candidate, "Replace").dblclick()

    files, _ = submitted(candidate, site)
    assert files == {"adder.py": STARTER + line, "test_adder.py": line}
    accepted = [event["artifact_ref"] for event in events(candidate, site) if event["event_type"] == "ide.ai.accepted"]
    assert accepted == ["file:adder.py", "file:test_adder.py"]


def test_an_edited_or_deleted_starter_file_is_restored_as_starter_code(candidate, site, upstream):
    candidate.code.click()
    candidate.keys.press("Control+a")
    candidate.keys.press("Backspace")
    candidate.keys.type("wrong = 1")
    candidate.press("test_adder.py")
    candidate.page.once("dialog", lambda dialog: dialog.accept())
    chooses(candidate, "Delete this file")
    candidate.page.reload()

    chooses(candidate, "Restore a starter file")
    assert dialog(candidate).locator("del").all_text_contents() == ["- wrong = 1"]
    candidate.press("Restore")
    expect(candidate.code).to_be_focused()
    candidate.keys.press("Control+z")
    expect(candidate.code).to_have_text("wrong = 1")
    for path in ("adder.py", "test_adder.py"):
        chooses(candidate, "Restore a starter file")
        dialog(candidate).get_by_role("combobox").select_option(path)
        candidate.press("Restore")
        expect(candidate.code).to_be_focused()

    files, result = submitted(candidate, site)
    assert files == {"adder.py": STARTER, "test_adder.py": TESTS}
    assert [origins(result, path) for path in files] == [{"starter": len(text)} for text in files.values()]


def starts_with(site, page, change):
    """As if an earlier release had admitted the candidate."""

    def admit(route):
        admission = route.fetch().json()
        change(admission)
        route.fulfill(json=admission)

    page.route("**/api/join/*", admit)
    return Candidate(page).starts(invite(site))


def test_a_session_with_no_starter_on_hand_offers_no_restore(site, page):
    starts_with(site, page, lambda admission: admission.pop("starter"))
    page.locator("summary", has_text="File").click()
    expect(page.locator(".code .menu button:visible")).to_have_text(
        ["New file", "Rename this file", "Delete this file"]
    )


def test_a_reload_keeps_a_streaming_answer_and_an_unsent_question(candidate, upstream):
    slow = Reply("First the sum.\nThen the rest.\n", pause_after="sum")
    upstream.script(slow)
    log, question = candidate.page.get_by_role("log"), candidate.page.get_by_label("Your question")
    candidate.asks("How?")
    expect(log).to_contain_text("First the sum.")
    question.fill("and for negative")
    candidate.page.reload()
    slow.resume.set()

    expect(log.locator(".answer > p")).to_have_text("First the sum.")
    expect(log).to_contain_text("The answer was cut short")
    expect(question).to_have_value("and for negative")
    question.press("Enter")
    expect(log).to_contain_text("Noted.")
    candidate.page.reload()
    expect(log).to_contain_text("Noted.")
    expect(question).to_have_value("")


def test_a_path_that_would_be_left_out_is_refused_with_the_reason(candidate, site):
    names(candidate, "New file", ".gitignore")
    expect(candidate.code).to_be_focused()
    candidate.keys.type("scratch/")
    reasons = {
        "node_modules/pad.js": "dependencies",
        "lib/__pycache__/x.py": "dependencies",
        "poetry.lock": "files that tools write",
        ".env": "keys or passwords",
        "config/Prod.PEM": "keys or passwords",
        "scratch/try.py": "A .gitignore lists",
    }
    for action in ("New file", "Rename this file"):
        for path, reason in reasons.items():
            names(candidate, action, path)
            expect(dialog(candidate).get_by_role("alert")).to_contain_text(reason)
            candidate.press("Cancel")
    expect(candidate.page.locator("#files button")).to_have_text([".gitignore", "adder.py", "test_adder.py"])


def test_a_secret_or_ignored_file_is_neither_recorded_nor_sent_to_the_ai(site, page, upstream):
    given = {".env": "PASSWORD=hunter2-hunter2\n", "local.py": "TOKEN = 'hunter2-too'\n", ".gitignore": "local.py\n"}
    candidate = starts_with(
        site, page, lambda admission: [admission[key].update(given) for key in ("files", "starter")]
    )
    for path in (".env", "local.py"):
        candidate.press(path)
        expect(page.get_by_text("You can read it, but not change it.")).to_be_visible()
        candidate.keys.type("typed")
        for key in ("Control+a", "Control+c"):
            candidate.keys.press(key)
        gets_answer(candidate, upstream, ANSWER)
        assert "hunter2" not in json.dumps(upstream.requests[-1].body)
        button(candidate, "Apply").click()
        expect(page.get_by_text(f"{path} cannot be changed")).to_be_visible()
        expect(candidate.code).to_have_text(given[path].strip())
    candidate.press("adder.py")
    candidate.goes_to_the_end()
    candidate.pastes("print('-'.join(['hunter' + '2'] * 2), 'sk-' + 'a1' * 12)\n")
    candidate.runs_the_tests("Failed")
    candidate.submits()
    result = candidate.is_done(site)

    recorded = json.dumps([events(candidate, site), candidate.files(site)])
    assert [word for word in ("hunter2", "file:.env", "file:local.py") if word in recorded] == []
    assert "[secret] [secret]" in recorded
    assert result["integrity"]["flags"] == []


@pytest.mark.parametrize(
    ("failure", "shown"),
    [
        ({"status": 400}, "The AI did not accept this question."),
        ({"status": 500}, "The AI could not answer."),
        ({"status": 429}, "The AI is busy."),
        ({"error": "Check your plan and billing details."}, "The answer was cut short. The AI could not answer."),
    ],
)
def test_the_providers_own_error_is_not_shown(candidate, upstream, failure, shown):
    gets_answer(candidate, upstream, Reply("Check your plan and billing." if "status" in failure else "So", **failure))
    expect(candidate.page.get_by_role("log")).to_contain_text(shown)
    expect(candidate.page.get_by_role("log")).not_to_contain_text("billing")
