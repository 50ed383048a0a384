"""From reports to events, without a browser."""

from urllib.parse import quote

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workprint.recorder.browser.addresses import Address
from workprint.recorder.browser.chats import Chats
from workprint.recorder.browser.event_writer import BrowserEventWriter
from workprint.recorder.browser.inbox import Inbox
from workprint.recorder.browser.reports import Answering, Committed, Copied, Loaded, Moved, Prompted, ReportBatch

LISTED = ["chatgpt.com", "claude.ai", "gemini.google.com", "www.google.com"]


class Heard(list):
    id = "stream"

    def emit(self, event_type, payload):
        self.append((event_type.removeprefix("browser."), payload))

    def of(self, event_type):
        return [payload for name, payload in self if name == event_type]


def browse(*reports):
    heard = Heard()
    journal = BrowserEventWriter(heard, LISTED)
    for number, report in enumerate(reports):
        journal.receive(ReportBatch(str(number), 0, [report], tab=1, document=str(number)))
    return heard


def opens(url, how="link", to=None):
    return Committed(to or url, asked=url, transition=how, redirected=to is not None)


def chosen(*reports):
    return [visit.domain for visit in browse(*reports).of("navigation") if not visit.redirect]


def test_a_consent_page_and_its_steps_are_not_chosen():
    back = quote("https://gemini.google.com/app", safe="")
    assert chosen(
        opens("https://gemini.google.com/", "typed", to=f"https://cookies.example/m?continue={back}"),
        Moved("https://cookies.example/choices"),
        opens("https://cookies.example/save", "form_submit", to="https://sync.example/set"),
        opens("https://sync.example/set", "reload"),
        opens("https://sync.example/done", to="https://gemini.google.com/app"),
    ) == ["gemini.google.com"]


def test_a_site_that_signs_in_on_its_own_host_is_recorded_in_full_afterwards():
    heard = browse(
        opens("https://claude.ai/", "typed", to="https://claude.ai/login"),
        Moved("https://claude.ai/new"),
        Copied("https://claude.ai/new", "x = 1"),
    )
    assert heard.of("navigation")[-1].url == "https://claude.ai/new"
    assert len(heard.of("clipboard.copy")) == 1


def test_leaving_a_sign_in_page_for_the_rest_of_its_site_is_a_choice():
    oauth = "https://github.com/login/oauth/authorize?client_id=1&redirect_uri=x"
    signing_in = [opens(oauth, to="https://github.com/login"), opens("https://github.com/session", "form_submit")]
    assert chosen(*signing_in) == []
    assert chosen(*signing_in, opens("https://github.com/someone/answers")) == ["github.com"]


@pytest.mark.parametrize(
    "report",
    [
        opens("https://short.example/x", "typed", to="https://answers.example/task"),
        opens("https://answers.example/?utm_source=chatgpt.com"),
        opens("https://answers.example/library/auth/"),
        opens("https://answers.example/", "typed", to="https://answers.example/login"),
        Loaded("https://answers.example/task"),
    ],
)
def test_an_ordinary_site_is_chosen_however_it_was_reached(report):
    assert chosen(report) == ["answers.example"]


@pytest.mark.parametrize(
    ("url", "recorded"),
    [
        ("http://127.0.0.1:4173/join/secret", "http://127.0.0.1:4173/"),
        ("http://[::1]:8000/secret", "http://[::1]:8000/"),
        ("https://hiring.example/login/secret", "https://hiring.example/"),
        ("https://DOCS.python.org./3/", "https://docs.python.org/3/"),
        ("https://ntp.msn.com/edge/ntp?locale=en", None),
        ("file:///home/someone/notes.txt", None),
        ("chrome://settings", None),
        ("https://bad:port/", None),
    ],
)
def test_what_is_kept_of_an_address(url, recorded):
    assert [visit.url for visit in browse(opens(url)).of("navigation")] == ([recorded] if recorded else [])


@given(st.text(), st.sampled_from(["?", "#", ";", "?q=", "/#/"]))
def test_no_address_keeps_what_follows_its_path(text, mark):
    assert "secret" not in Address.parse(f"https://name:secret@site.example/page{mark}secret{text}").url


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 3)), max_size=20))
def test_reports_count_once_however_deliveries_overlap(deliveries):
    heard, sent = Heard(), 0
    journal = BrowserEventWriter(heard, LISTED)
    for repeated, new in deliveries:
        first, sent = max(sent - repeated, 0), sent + new
        copies = [Copied("https://claude.ai/", f"copy {number}") for number in range(first, sent)]
        journal.receive(ReportBatch("page", first, copies))
    assert [copy.selected_text for copy in heard.of("clipboard.copy")] == [f"copy {number}" for number in range(sent)]


def test_a_long_think_is_waited_for_and_a_reloaded_tab_does_not_ask_again():
    heard = Heard()
    chats = Chats(heard)
    chats.prompted(Prompted("openai", "one", "Why does `f` fail?"), now=0)
    chats.answering(Answering("one", "", busy=True), now=1)
    chats.settle(now=300)
    chats.prompted(Prompted("openai", "two", "Why does f fail?", found=True), now=301)
    chats.answering(Answering("two", "Because", busy=True), now=302)
    chats.settle(now=305)
    chats.answering(Answering("two", "Because of x.", busy=False), now=306)
    chats.settle(now=308)
    chats.finish()
    assert [name for name, _ in heard] == ["ai.prompt", "ai.response"]
    assert heard.of("ai.response")[0].response_text == "Because of x."


def test_a_prompt_whose_answer_is_never_found_marks_the_capture_partial():
    heard = Heard()
    chats = Chats(heard)
    chats.prompted(Prompted("google", "one", "Why?"), now=0)
    chats.settle(now=10)
    assert not heard.of("ai.capture_partial")
    chats.settle(now=25)
    chats.finish()
    assert [note.provider for note in heard.of("ai.capture_partial")] == ["google"]


def test_the_inbox_takes_only_whole_deliveries_at_its_secret_address():
    received = []
    inbox = Inbox(received.append)
    delivery = {"sender": "page", "first": 0, "reports": [{"kind": "alive", "focused": True}]}
    try:
        with httpx.Client(trust_env=False) as client:
            assert client.post(inbox.url[:-1], json=delivery).status_code == 404
            assert client.post(inbox.url, json=delivery | {"reports": [{"kind": "alive"}]}).status_code == 400
            assert not received
            assert client.post(inbox.url, json=delivery).status_code == 200
            assert len(received) == 1
    finally:
        inbox.close()
