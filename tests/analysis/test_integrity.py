from datetime import timedelta

import msgspec
import pytest

from workprint.analysis.integrity import CHECKS
from workprint.analysis.score import analyse
from workprint.contract.events import Payload
from workprint.contract.records import Receipt, Record
from workprint.synthetic.builder import START, SessionBuilder

CODE = "".join(f"def area_{n}(width, height):\n    return width * height + {n}\n\n" for n in range(10))
SITES = ["docs.python.org", "www.google.com", "stackoverflow.com", "chatgpt.com"]


def session(**context):
    context = {
        "allowed_sites": SITES,
        "allowed_ai_providers": ["openai"],
        "own_hosts": ["hire.example:8443"],
        **context,
    }
    built = SessionBuilder(streams=["desktop", "ide", "browser"], **context)
    return built.visits("https://docs.python.org/3/").types("x = 1\n").saves()


def without(record, unwanted):
    return Record(record.session_context, [event for event in record.events if not unwanted(event)])


def renumbered(record, source):
    for number, event in enumerate((event for event in record.events if event.source == source), 1):
        event.sequence_no = number
    return record


def delivered(built, after_seconds, writer="session", late=False):
    record = built.record()
    return Record(
        record.session_context,
        record.events,
        [Receipt(len(record.events), START + timedelta(seconds=after_seconds), writer, late)],
    )


def withholding(record, unwanted):
    for event in filter(unwanted, record.events):
        event.event_type, event.payload = "stream.withheld", Payload()
    return record


def switching(category, name=None):
    built = session()
    for _ in range(40):
        built.focuses(category, name).waits(6).types("y")
    return built.record()


def forged():
    record = session().record()
    real = next(event for event in record.events if event.event_type == "ide.document.saved")
    record.events.append(msgspec.structs.replace(real, event_id="again", artifact_ref="file:other.py"))
    return record


def silent_desktop():
    built = session()
    for _ in range(20):
        built.waits(20).types("y")
    return renumbered(
        without(built.record(), lambda e: e.source == "desktop" and 30_000 < e.monotonic_ms < 390_000), "desktop"
    )


OFFENCES = {
    "missing_required_streams": lambda: without(session().record(), lambda event: event.source == "browser"),
    "tamper_signal_detected": forged,
    "sequence_gap_detected": lambda: without(session().record(), lambda event: event.event_id == "ide-4"),
    "work_arrived_late": lambda: delivered(session(created_at=START).waits(3600).types("y"), 80_000, late=True),
    "telemetry_heartbeat_missing": silent_desktop,
    "low_information_session": lambda: SessionBuilder().waits(30).record(),
    "unmanaged_browser_detected": lambda: session().focuses("browser", "Firefox").waits(90).types("y").record(),
    "unsupported_ai_provider": lambda: session().asks("hi", "hello", via="browser", provider="google").record(),
    "unsupported_site_visited": lambda: session().visits("https://answers.example/q/1").record(),
    "unmanaged_tool_detected": lambda: session().focuses("other", "ChatGPT.exe").waits(40).types("y").record(),
    "suspicious_bulk_paste": lambda: session().pastes(CODE).record(),
    "excessive_focus_switching": lambda: switching("other", "Slack"),
    "excessive_idle_time": lambda: session().idles(900).types("y").record(),
}

INNOCENT = {
    "one edit and one save": lambda: SessionBuilder().edits("x").saves().record(),
    "pasting from a permitted AI": lambda: (
        session().asks("Write it", f"```\n{CODE}```", via="browser").pastes(CODE).record()
    ),
    "moving one's own code": lambda: session().types(CODE).copies(CODE).deletes(CODE).pastes(CODE).record(),
    "pasting from a recorded page": lambda: (
        session()
        .visits("https://stackoverflow.com/q/1")
        .emit("browser", "browser.clipboard.copy", selected_text=CODE, url="https://stackoverflow.com/q/1")
        .pastes(CODE)
        .record()
    ),
    "pasting test data": lambda: session().opens("sample.txt").pastes(CODE).record(),
    "pasting an answer that could not be read": lambda: (
        session().emit("browser", "browser.ai.capture_partial", provider="openai").pastes(CODE).record()
    ),
    "a file that a command wrote": lambda: (
        session()
        .emit("ide", "ide.task.started", command="protoc")
        .emit("ide", "ide.file.created", "file:a.py", text=CODE)
        .record()
    ),
    "a copy of one's own file": lambda: (
        session().types(CODE).saves().emit("ide", "ide.file.created", "file:copy.py", text="x = 1\n" + CODE).record()
    ),
    "going between editor and managed browser": lambda: switching("browser"),
    "going to the terminal": lambda: switching("terminal"),
    "using dictation": lambda: switching("other", "natspeak.exe"),
    "our page in an everyday browser": lambda: (
        session().focuses("other", "Workprint", managed=True).waits(300).types("y").record()
    ),
    "a browser that the system cannot place": lambda: (
        session()
        .emit("desktop", "os.focus.changed", app_category="browser", app_name="Safari")
        .waits(300)
        .edits("y")
        .record()
    ),
    "another browser where none is required": lambda: (
        SessionBuilder().types("x").focuses("browser", "Firefox").waits(300).types("y").record()
    ),
    "another browser before the work began": lambda: (
        SessionBuilder(streams=["desktop", "ide", "browser"])
        .focuses("browser", "Firefox")
        .waits(200)
        .visits("https://docs.python.org/")
        .types("x")
        .record()
    ),
    "passing through an AI app": lambda: session().focuses("other", "Claude").waits(2).types("y").record(),
    "the gateway's own provider": lambda: session().asks("hi", "hello", via="gateway", provider="anthropic").record(),
    "sleep": lambda: session().sleeps(3600).types("y").record(),
    "thinking for five minutes": lambda: session().idles(300).types("y").record(),
    "an editor reload": lambda: session().restarts().types("y").record(),
    "an editor crash": lambda: session().restarts(crashed=True).types("y").record(),
    "a controller crash": lambda: session().restarts("desktop", crashed=True).types("y").record(),
    "an outage that ends before the session does": lambda: delivered(
        session(created_at=START).waits(3600).types("y"), 80_000
    ),
    "a clock that is hours fast": lambda: delivered(
        SessionBuilder(start=START + timedelta(hours=5), created_at=START).waits(3600).types("y"), 3605
    ),
    "an import": lambda: delivered(session(created_at=START).waits(3600), 1, "admin"),
    "a supervised session": lambda: delivered(session(created_at=START, kind="supervised").waits(3600), 1),
}


@pytest.mark.parametrize(("flag", "verdict"), [(check.__name__, verdict) for check, verdict in CHECKS])
def test_each_flag_is_raised_alone_with_its_fact(flag, verdict):
    record = OFFENCES[flag]()
    integrity = analyse(record).integrity
    assert (integrity.flags, integrity.verdict) == ([flag], verdict)
    assert verdict == ("invalid" if flag in ("missing_required_streams", "tamper_signal_detected") else "review")
    (finding,) = integrity.findings
    assert set(finding.evidence) <= {event.event_id for event in record.events}
    assert finding.evidence or flag in ("missing_required_streams", "low_information_session")


@pytest.mark.parametrize("story", INNOCENT)
def test_is_no_offence(story):
    integrity = analyse(INNOCENT[story]()).integrity
    assert (integrity.verdict, integrity.findings) == ("clean", [])


def test_an_hour_of_work_cannot_arrive_in_a_minute():
    result = analyse(delivered(session(created_at=START).waits(3600), 60))
    assert result.integrity.flags == ["tamper_signal_detected"]
    assert result.policy_recommendation == "invalid-session"


def test_a_solution_copied_into_the_folder_is_bulk():
    built = session().emit("ide", "ide.file.created", "file:solution.py", text=CODE)
    assert analyse(built.record()).integrity.flags == ["suspicious_bulk_paste"]


def test_an_unread_answer_excuses_pastes_only_for_a_while():
    built = session().emit("browser", "browser.ai.capture_partial").waits(1200).pastes(CODE)
    assert analyse(built.record()).integrity.flags == ["suspicious_bulk_paste"]


def test_a_solution_pasted_in_pieces_is_still_bulk():
    built = session()
    for start in range(0, len(CODE), 120):
        built.pastes(CODE[start : start + 120])
    assert analyse(built.record()).integrity.flags == ["suspicious_bulk_paste"]


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("https://docs.python.org.example.com/", "docs.python.org.example.com"),
        ("https://notstackoverflow.com/", "notstackoverflow.com"),
        ("https://docs.python.org@example.com/", "example.com"),
        ("https://mail.google.com/", "mail.google.com"),
        ("https://accounts.google.example.com/", "accounts.google.example.com"),
        ("https://github.com/someone/solutions", "github.com"),
        ("https://DOCS.python.org./3/", None),
        ("https://meta.stackoverflow.com/", None),
        ("https://google.com/", None),
        ("https://accounts.google.com/signin", None),
        ("https://consent.google.de/", None),
        ("https://auth.openai.com/", None),
        ("https://github.com/login/oauth", None),
        ("http://127.0.0.1:8000/", None),
        ("http://[::1]:8000/", None),
        ("http://localhost:3000/", None),
        ("https://hire.example:8443/join", None),
        ("chrome://newtab/", None),
        ("about:blank", None),
    ],
)
def test_sites(url, site):
    assert analyse(session().visits(url).record()).integrity.unsupported_sites == [site] * bool(site)


def test_a_redirect_is_no_visit_and_no_list_restricts_nothing():
    assert not analyse(session().visits("https://sso.example/", redirect=True).record()).integrity.flags
    assert not analyse(session(allowed_sites=None).visits("https://any.example/").record()).integrity.flags
    assert analyse(session(allowed_sites=[]).record()).integrity.unsupported_sites == ["docs.python.org"]


def test_sequence_hints_name_the_stream_and_the_numbers():
    record = without(session().record(), lambda event: event.event_id in ("ide-4", "ide-5"))
    assert analyse(record).integrity.sequence_hints == ["ide lacks 4 to 5"]


def test_what_is_no_offence_but_worth_knowing_is_a_note():
    built = session(kind="supervised").emit("ide", "ide.extensions.active", extensions=["GitHub.copilot"])
    built.emit("browser", "browser.ai.capture_partial").runs("claude", kind="other").restarts(crashed=True).sleeps(600)
    integrity = analyse(built.record()).integrity
    assert integrity.verdict == "clean"
    for words in ("own account", "GitHub.copilot", "could not be read", "traffic: claude", "crash", "10 minutes"):
        assert any(words in note for note in integrity.notes), words


@pytest.mark.parametrize(
    ("then", "flags"),
    [
        ([], ["sequence_gap_detected"]),
        (["resent"], []),
        (["deleted"], []),
        (["resent", "withheld"], ["sequence_gap_detected"]),
        (["renamed", "deleted"], ["sequence_gap_detected"]),
    ],
)
def test_a_withheld_edit_needs_a_reviewer_until_the_whole_text_has_come(then, flags):
    steps = {
        "withheld": ("stream.withheld", {}),
        "resent": ("ide.snapshot", {"content": CODE, "resent": True}),
        "deleted": ("ide.file.deleted", {}),
        "renamed": ("ide.file.renamed", {"to": "other.py"}),
    }
    built = session()
    for event_type, payload in map(steps.get, ["withheld", *then]):
        built.waits(1).emit("ide", event_type, "file:main.py", **payload)
    assert analyse(built.record()).integrity.flags == flags


def test_a_paste_is_no_offence_when_its_source_may_have_been_withheld():
    record = session().emit("browser", "browser.clipboard.copy", selected_text=CODE).pastes(CODE).record()
    integrity = analyse(withholding(record, lambda event: event.event_type == "browser.clipboard.copy")).integrity
    assert integrity.flags == []
    assert any("could not be delivered" in note for note in integrity.notes)


@pytest.mark.parametrize("crashed", [False, True])
@pytest.mark.parametrize(
    ("category", "app", "flag"),
    [("browser", "Firefox", "unmanaged_browser_detected"), ("other", "ChatGPT", "unmanaged_tool_detected")],
)
@pytest.mark.parametrize(("before", "after"), [(2, 2), (90, 2), (2, 90)])
def test_time_with_the_controller_off_is_charged_to_no_application(crashed, category, app, flag, before, after):
    built = session().focuses(category, app).waits(before)
    if not crashed:
        built.emit("desktop", "session.paused").emit("desktop", "stream.closed")
    stopped = len(built.events(end=False))
    built.waits(300).restarts("desktop", crashed=True)
    unrecorded = {event["event_id"] for event in built.events(end=False)[stopped:]}
    built.emit("desktop", "session.resumed")
    built.emit("desktop", "os.focus.changed", app_category=category, app_name=app, managed=False).waits(after)
    result = analyse(without(built.types("y").record(), lambda event: event.event_id in unrecorded))
    assert result.integrity.flags == [flag] * (before + after > 60)
    assert result.feature_vector.signal_values["focus_switch_count"] == 4
