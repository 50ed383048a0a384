"""One real Chromium, with the extension loaded as for a candidate, on stand-in sites."""

import ipaddress
import random
import socket
import subprocess

import psutil
import pytest
from playwright.sync_api import Error

from tests.support.displays import x_server
from tests.support.parts import eventually, program
from tests.support.recordings import new_recording, spooled
from tests.support.sites import SNIPPET, Surfer
from workprint.recorder.browser.managed import ManagedBrowser
from workprint.recorder.processes import command_line

ANSWER = f"Try this:\n```\n{SNIPPET}\n```"


@pytest.fixture(scope="module")
def recording(sites, tmp_path_factory):
    recording = new_recording(tmp_path_factory.mktemp("Zoë's données "), browser=str(sites.browser))
    browser = ManagedBrowser(recording)
    with x_server() as display, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISPLAY", display)
        try:
            browser.start()
            yield recording
        finally:
            browser.stop()


@pytest.fixture(scope="module")
def surfer(playwright, recording):
    return Surfer(playwright, recording.folder)


class Seen:
    """What has been recorded since the test began."""

    def __init__(self, spool):
        self._spool = spool
        self._before = len(spooled(spool))

    def __call__(self, name, at_least=0):
        def found():
            events = [event["payload"] for event in self.events if event["event_type"] == f"browser.{name}"]
            return len(events) >= at_least and [events]

        return eventually(found)[0]

    @property
    def events(self):
        return spooled(self._spool)[self._before :]

    def visits(self, at_least):
        return [(visit["url"], visit["redirect"]) for visit in self("navigation", at_least)]


@pytest.fixture
def seen(recording, surfer):
    surfer.page = surfer.context.new_page()
    yield Seen(recording.spool)
    surfer.page.close()


def test_opens_on_a_page_that_lists_the_sites_and_is_not_taken_for_a_robot(surfer, seen):
    start = eventually(lambda: surfer.page.title() or [tab for tab in surfer.context.pages if "start.html" in tab.url])
    assert start[0].get_by_role("link", name="docs.python.org").get_attribute("href") == "https://docs.python.org"
    surfer.page.goto("https://docs.python.org/")
    assert surfer.page.evaluate("navigator.webdriver") is False


def test_the_test_browser_reaches_only_the_stand_ins(surfer, seen, recording):
    with socket.create_server(("127.0.0.2", 0)) as other, pytest.raises(Error, match="ERR_NAME_NOT_RESOLVED"):
        surfer.page.goto(f"http://127.0.0.2:{other.getsockname()[1]}/")
    links = [link for link in psutil.net_connections() if link.raddr and link.pid]
    peers = [link.raddr.ip for link in links if str(recording.folder) in command_line(link.pid)]
    assert peers
    assert all(ipaddress.ip_address(peer).is_loopback for peer in peers)


def test_records_pages_and_search_words_and_nothing_else_of_an_address(surfer, seen):
    surfer.page.goto("https://www.google.com/search?q=caf%C3%A9+counter&sxsrf=secret#secret")
    surfer.page.goto("https://user:secret@docs.python.org/3/library/collections.html;id=secret?token=secret#secret")
    surfer.page.evaluate("location.hash = 'secret2'; history.pushState(null, '', 'itertools.html?secret')")
    surfer.page.goto("https://docs.python.org.example.com/")
    assert seen.visits(4) == [
        ("https://www.google.com/search", False),
        ("https://docs.python.org/3/library/collections.html", False),
        ("https://docs.python.org/3/library/itertools.html", False),
        ("https://docs.python.org.example.com/", False),
    ]
    assert [search["query"] for search in seen("search")] == ["café counter"]
    assert "secret" not in str(seen.events)
    assert "private title" not in str(seen.events)


def test_going_back_and_reloading_are_visits_once_each(surfer, seen):
    surfer.page.goto("https://docs.python.org/one")
    surfer.page.goto("https://stackoverflow.com/two")
    surfer.page.go_back(wait_until="commit")
    seen.visits(3)
    surfer.page.goto("https://docs.python.org/three")
    surfer.page.reload()
    assert [url.rpartition("/")[2] for url, _ in seen.visits(5)] == ["one", "two", "one", "three", "three"]


def test_signing_in_is_a_detour_and_leaves_no_secret(surfer, seen):
    surfer.signs_in()
    surfer.page.goto("https://employer.example/wiki")
    assert seen.visits(4) == [
        ("https://id.provider.example/", True),
        ("https://employer.example/", True),
        ("https://chatgpt.com/", False),
        ("https://employer.example/wiki", False),
    ]
    assert "secret" not in str(seen.events)
    assert not seen("clipboard.copy")


def test_a_search_result_that_bounces_to_a_site_is_a_choice(surfer, seen):
    surfer.page.goto("https://www.google.com/search?link=/url?to=https://answers.example/task")
    surfer.page.click("#link")
    assert seen.visits(2)[1] == ("https://answers.example/task", False)


def test_a_new_tab_and_the_engine_behind_the_address_bar_are_not_held_against_the_person(surfer, seen):
    surfer.page.goto("https://docs.python.org/")
    surfer.page.bring_to_front()
    with surfer.context.expect_page() as new_tab:
        subprocess.run([program("xdotool"), "key", "ctrl+t"], check=True)
    new_tab.value.wait_for_url("about:blank")
    subprocess.run([program("xdotool"), "key", "ctrl+l", "type", "count words in python\n"], check=True)
    assert seen("search", 1)[0]["query"] == "count words in python"
    assert seen.visits(2)[1][1] is True


@pytest.mark.parametrize("button", [None, "#write-text", "#write", "#own-text", "#hidden-field"])
def test_a_copy_is_traced_to_its_page(surfer, seen, button):
    surfer.page.goto("https://stackoverflow.com/questions/1?secret")
    surfer.page.click(button) if button else surfer.copies("#code")
    copy = {"selected_text": SNIPPET, "url": "https://stackoverflow.com/questions/1", "domain": "stackoverflow.com"}
    assert seen("clipboard.copy", 1) == [copy]


def test_what_may_be_a_password_is_not_copied_into_the_record(surfer, seen):
    surfer.page.goto("https://vault.example/")
    for selector in ("#key", "#phrase", "h1"):
        surfer.copies(selector)
    assert [copy["selected_text"].strip() for copy in seen("clipboard.copy", 1)] == ["An article"]


@pytest.mark.parametrize(
    ("url", "provider"),
    [
        ("https://chatgpt.com/", "openai"),
        ("https://chatgpt.com/?layout=chatgpt-turn-keys", "openai"),
        ("https://claude.ai/", "anthropic"),
        ("https://gemini.google.com/", "google"),
    ],
)
def test_a_chat_is_recorded_turn_by_turn_without_older_ones(surfer, seen, url, provider):
    first, second = "Why does `count` fail?\n    return {}  # 空 🙂", "ok"
    surfer.page.goto(url)
    surfer.asks(first)
    surfer.asks(second, by_button=True)
    responses, prompts = seen("ai.response", 2), seen("ai.prompt")
    assert [(prompt["provider"], prompt["prompt_text"]) for prompt in prompts] == [
        (provider, first),
        (provider, second),
    ]
    assert [(each["prompt_id"], each["response_text"]) for each in responses] == [
        (prompt["prompt_id"], ANSWER) for prompt in prompts
    ]
    assert not seen("ai.capture_partial")


def test_a_draft_left_for_an_older_chat_is_no_prompt_but_a_suggestion_is(surfer, seen):
    surfer.page.goto("https://claude.ai/")
    surfer.page.fill("[contenteditable]", "A private draft")
    surfer.page.click("#older")
    surfer.page.click("#suggestion")
    assert seen("ai.response", 1)[0]["response_text"] == ANSWER
    assert [prompt["prompt_text"] for prompt in seen("ai.prompt")] == ["Explain this step by step"]
    assert "private" not in str(seen.events)


def test_a_retry_is_a_second_answer_to_one_prompt(surfer, seen):
    surfer.page.goto("https://chatgpt.com/")
    surfer.asks("Count the words")
    seen("ai.response", 1)
    surfer.page.click("#again")
    one, other = seen("ai.response", 2)
    assert "another answer" in other["response_text"]
    assert [one["prompt_id"]] == [other["prompt_id"]] == [prompt["prompt_id"] for prompt in seen("ai.prompt")]


def test_an_answer_is_recorded_before_it_is_copied_even_in_mid_stream(surfer, seen):
    surfer.page.goto("https://chatgpt.com/")
    surfer.page.evaluate("window.held = new Promise(() => {}), null")
    surfer.sends("Count the words")
    surfer.page.wait_for_selector("text=most_common")
    surfer.page.locator(".copy").last.click()
    seen("clipboard.copy", 1)
    kinds = [event["event_type"] for event in seen.events if "navigation" not in event["event_type"]]
    assert kinds[-3:] == ["browser.ai.prompt", "browser.ai.response", "browser.clipboard.copy"]


def test_a_page_that_changed_shape_still_gives_its_prompt_and_copies_and_says_so(surfer, seen):
    surfer.page.goto("https://gemini.google.com/?layout=redesigned")
    surfer.asks("Count the words")
    surfer.page.locator(".copy").last.click()
    assert seen("clipboard.copy", 1)[0]["selected_text"] == SNIPPET
    assert seen("ai.capture_partial") == [{"provider": "google"}]
    assert [prompt["prompt_text"] for prompt in seen("ai.prompt")] == ["Count the words"]


def test_pages_that_are_left_at_once_lose_nothing_to_a_worker_that_cannot_stay_up(surfer, seen):
    pages = [f"https://stackoverflow.com/questions/{number}" for number in range(10)]
    with surfer.worker_stopped_at_random(random.Random(0), longest_pause=0.05):
        for page in pages:
            surfer.page.goto(page)
            surfer.copies("#code")
        surfer.page.goto("about:blank")
    assert sorted(copy["url"] for copy in seen("clipboard.copy", len(pages))) == pages
    assert sorted(url for url, _ in seen.visits(len(pages))) == pages


def test_a_private_window_is_recorded_too(surfer, seen):
    surfer.page.goto("https://docs.python.org/")
    surfer.page.bring_to_front()

    def front():
        return subprocess.run([program("xdotool"), "getactivewindow"], capture_output=True).stdout

    ordinary = eventually(front)
    subprocess.run([program("xdotool"), "key", "ctrl+shift+n"], check=True)
    eventually(lambda: front() not in (b"", ordinary))
    subprocess.run([program("xdotool"), "key", "ctrl+l", "type", "https://private.example/\n"], check=True)
    assert seen.visits(2)[1] == ("https://private.example/", False)
    subprocess.run([program("xdotool"), "key", "ctrl+shift+w"], check=True)
