"""How a session ends when the disk is full, the controller dies or the machine sleeps."""

import json
import resource
import subprocess
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from hashlib import sha256

import msgspec
import pytest

from tests.support.parts import eventually, program
from tests.support.recordings import new_recording
from workprint.analysis.facts import SessionFacts
from workprint.analysis.integrity.notes import notes
from workprint.analysis.replay import replay
from workprint.analysis.score import analyse
from workprint.analysis.timeline import build_timeline
from workprint.contract.events import UNTITLED, Payload
from workprint.contract.reading import read_record
from workprint.contract.records import Receipt, Record, SessionContext
from workprint.contract.sessions import StatusChange
from workprint.recorder import live
from workprint.recorder.controller import deadline
from workprint.recorder.editor import EXTENSION
from workprint.recorder.editor.manager import CLOSING_SECONDS, EXIT_SECONDS, EditorManager
from workprint.recorder.link import ServerLink, TemporaryFailure
from workprint.recorder.live import LiveSession
from workprint.recorder.saved import SavedSession, unfinished_sessions

# An editor window that types three words. Writes to the files named in `full` fail during the second.
WINDOW = """
const { extension, spool, editLog: file, full, freed, last, source } = JSON.parse(fs.readFileSync(0));
const stream = new (require(`${extension}/stream`).Stream)(spool, "session", 2000);
const editLog = new (require(`${extension}/edit-log`).EditLog)(file, stream, 0);
const type = (text, change_source = "typing") => {
  const changes = [{ offset: editLog.files.get("a.py").text.length, text, deleted: 0 }];
  editLog.change("a.py", { changes, change_source }, process.pid);
};
editLog.begin();
type(" one");
let failing = full;
for (const name of ["appendFileSync", "writeSync"]) {
  const write = fs[name];
  fs[name] = (handle, data, ...rest) => {
    if (failing.includes(`${data}`.startsWith("\\n") ? "editLog" : "spool")) throw new Error("ENOSPC");
    return write(handle, data, ...rest);
  };
}
type(" two");
if (freed) failing = [];
type(last, source);
stream.close();
"""
LONG = "start one two" + " and more" * 500


@pytest.fixture
def received(monkeypatch):
    """Stands in for the server, and holds the events that it was sent."""
    events = []

    def post(_link, path, body, _shape):
        if path == "/api/events":
            events.extend(json.loads(msgspec.json.encode(body))["events"])

    monkeypatch.setattr(ServerLink, "post", post)
    return events


@pytest.fixture
def session(tmp_path, received, monkeypatch):
    monkeypatch.setattr(live, "recorders_for", lambda _: [])
    recording = new_recording(tmp_path)
    recording.workspace.mkdir()
    (recording.workspace / "a.py").write_text("start")
    saved = SavedSession("http://127.0.0.1", "token", recording.bootstrap, str(recording.workspace))
    session = LiveSession.create(recording.settings, saved, {"a.py": "start"})
    session.recorders = []
    session.record()
    yield session
    session.pause()


def types(session, full=(), freed=False, last=" three", source="typing"):
    recording = session.recording
    given = {
        "extension": EXTENSION,
        "spool": recording.spool,
        "editLog": recording.edit_log,
        "full": full,
        "freed": freed,
    }
    given |= {"last": last, "source": source}
    subprocess.run([program("node"), "-e", WINDOW], input=json.dumps(given, default=str), text=True, check=True)


@contextmanager
def full_disk():
    """Files can be made and emptied, but not written to."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def submits(session):
    session.end(StatusChange("submitted"))
    session.finish()


def replayed(events):
    return replay(build_timeline(read_record(json.dumps({"events": events}).encode()))).files


def test_on_a_full_disk_the_ending_is_sent_from_memory(session, received):
    types(session)
    (session.recording.workspace / "b.py").write_text("final answer")
    with full_disk():
        submits(session)
    assert replayed(received)["b.py"].text == "final answer"
    assert "session.ended" in [event["event_type"] for event in received]


@pytest.mark.parametrize("on_disk", ["start", "start o"])
def test_a_file_that_cannot_be_saved_is_not_emptied_and_does_not_replace_the_record(session, received, on_disk):
    types(session)
    file = session.recording.workspace / "a.py"
    file.write_text(on_disk)
    with full_disk():
        submits(session)
    assert replayed(received)["a.py"].text == "start one two three"
    assert {path.name: path.read_text() for path in file.parent.iterdir()} == {"a.py": on_disk}


@pytest.mark.parametrize(
    ("full", "on_disk"),
    [
        ([], {"a.py": LONG[:4096]}),
        (["spool"], {"a.py": LONG, "a.py~": LONG[:4096]}),
        (["spool"], {"a.py": LONG, "a.py~": ""}),
        # A full disk does not stop a write here, so the rest was deleted on purpose after the window died.
        (["spool"], {"a.py": "start one t"}),
    ],
)
def test_a_file_that_lost_its_end_is_restored_only_after_a_full_disk(session, received, full, on_disk):
    types(session, full, last=LONG.removeprefix("start one two"))
    file = session.recording.workspace / "a.py"
    file.write_text(on_disk.get("a.py~", on_disk["a.py"]))
    submits(session)
    assert LONG.removeprefix("start one two") in json.dumps(received)
    assert replayed(received)["a.py"].text == on_disk["a.py"]
    assert {path.name: path.read_text() for path in file.parent.iterdir()} == on_disk


def test_edits_that_a_window_could_not_spool_arrive_as_the_whole_file(session, received):
    last = " and a good deal more than the few keys that any replay may lose"
    types(session, full=["spool"], last=last)
    submits(session)
    facts = SessionFacts.of(read_record(json.dumps({"events": received}).encode()))
    file = facts.replay.files["a.py"]
    assert file.text == f"start one two{last}"
    origins = file.result.chars_by_origin
    assert origins["external"] == 0
    assert origins["typed"] >= len(last)
    assert any("lost edits to a.py" in note for note in notes(facts))


def test_lost_edits_that_a_later_window_opens_count_as_typed_even_in_a_file_that_is_no_starter(session, received):
    session.saved.inherited = ["a.py"]
    types(session, full=["spool"], last=" and a good deal more than the few keys that any replay may lose")
    types(session)
    submits(session)
    assert replayed(received)["a.py"].result.chars_by_origin["external"] == 0


def test_the_ending_lists_every_file_and_carries_those_that_differ_from_the_starter(session, received):
    types(session)
    workspace, long = session.recording.workspace, "é😀" * 30_000
    (workspace / "a.py").write_text("start")
    (workspace / "long.txt").write_text(long, encoding="utf-8")
    (workspace / "empty.py").touch()
    with session.recording.edit_log.open("a") as edit_log:
        edit_log.write('{"type": "released", "path": "a.py"}\n')
    submits(session)

    *earlier, listing = sorted(
        (e for e in received if "order" in e and e["event_type"] != "stream.closed"), key=in_order
    )
    pieces = [(e["artifact_ref"], e["payload"]["text"]) for e in earlier if e["event_type"] == "ide.file.submitted"]
    assert sorted(pieces, key=lambda piece: piece[0]) == [
        ("file:empty.py", ""),
        ("file:long.txt", long[:50_000]),
        ("file:long.txt", long[50_000:]),
    ]
    texts = {"a.py": "start", "long.txt": long, "empty.py": ""}
    assert listing["event_type"] == "ide.workspace.submitted"
    assert listing["payload"]["files"] == {path: sha256(text.encode()).hexdigest() for path, text in texts.items()}


def in_order(event):
    return event["order"], event["sequence_no"]


def test_a_controller_that_was_away_when_the_session_ended_sends_no_ending(session, received, tmp_path):
    types(session)
    session.pause()
    assert (session.recording.workspace / "a.py").read_text() == "start one two three"
    later = LiveSession(session.recording.settings, *next(unfinished_sessions(tmp_path)))
    later.expire()
    later.finish()
    assert not [event for event in received if event["event_type"].endswith(".submitted")]


def behind_a_proxy(monkeypatch, refuses):
    passes = ServerLink.post

    def post(link, path, body, shape):
        if refuses(msgspec.json.encode(body)):
            raise TemporaryFailure("A proxy says no.", response_status=403)
        passes(link, path, body, shape)

    monkeypatch.setattr(ServerLink, "post", post)


def record_of(events):
    return read_record(json.dumps({"events": events}).encode())


def test_an_edit_that_a_proxy_refuses_arrives_in_pieces_and_raises_no_flag(session, received, monkeypatch):
    behind_a_proxy(monkeypatch, lambda body: len(body) > 58_000)
    table = "".join(f"\n# row {number:05} of a long table 😀" for number in range(2200))
    types(session, last=table)
    submits(session)
    assert replayed(received)["a.py"].text == f"start one two{table}"
    integrity = analyse(record_of(received)).integrity
    assert (integrity.verdict, integrity.flags) == ("clean", [])
    assert any(note.startswith("1 event could not be delivered") for note in integrity.notes)


@pytest.mark.parametrize("recorded", [True, False])
def test_a_refused_paste_needs_a_reviewer_only_if_it_cannot_be_traced(session, received, monkeypatch, recorded):
    behind_a_proxy(monkeypatch, lambda body: b"ide.document.changed" in body and b'"paste"' in body)
    code = "".join(f"\ndef area_{n}(width, height):\n    return width * height + {n}\n" for n in range(10))
    if recorded:
        session.recording.open_stream("browser").emit("browser.clipboard.copy", {"selected_text": code})
    types(session, last=code, source="paste")
    submits(session)
    result = analyse(record_of(received))
    assert result.integrity.flags == ([] if recorded else ["sequence_gap_detected"])
    assert result.files["a.py"].chars_by_origin["typed"] < len(code) / 10


def test_text_that_a_proxy_never_lets_through_goes_to_a_reviewer(session, received, monkeypatch):
    behind_a_proxy(monkeypatch, lambda body: b"<script>" in body)
    types(session, last="<script>")
    submits(session)
    result = analyse(record_of(received))
    assert (result.integrity.verdict, result.policy_recommendation) == ("review", "human-review")
    assert result.integrity.flags == ["sequence_gap_detected"]
    assert "a.py never arrived whole" in result.integrity.findings[0].fact


def test_the_room_kept_for_the_ending_lets_a_window_catch_up_exactly(session, received):
    assert session.recording.reserve.stat().st_size == live.RESERVE_BYTES
    session.end(StatusChange("submitted"))
    assert not session.recording.reserve.exists()
    types(session, full=["spool", "editLog"], freed=True)
    session.finish()
    file = replayed(received)["a.py"]
    assert (file.text, file.result.replay) == ("start one two three", "exact")
    assert (session.recording.workspace / "a.py").read_text() == file.text


def test_an_interrupted_ending_takes_what_was_written_before_it_and_nothing_since(session, received, tmp_path):
    workspace, diary = session.recording.workspace, tmp_path / "diary"
    diary.mkdir()
    (diary / "old.txt").write_text("private")
    types(session)
    (workspace / "b.py").write_text("final answer")
    session.end(StatusChange("submitted"))
    session.pause()
    # Longer than a tick of the clock that stamps files.
    time.sleep(0.05)
    (workspace / "a.py").unlink()
    (workspace / "later.txt").write_text("private")
    diary.rename(workspace / "diary")

    LiveSession(session.recording.settings, *next(unfinished_sessions(tmp_path))).finish()
    texts = {path: file.text for path, file in replayed(received).items()}
    assert texts == {"a.py": "start one two three", "b.py": "final answer"}


def test_an_ending_resumed_long_after_the_deadline_keeps_the_work_that_it_recovers(session, received, tmp_path):
    types(session)
    (session.recording.workspace / "b.py").write_text("final answer")
    session.end(StatusChange("submitted"))
    session.pause()
    in_time, ended = len(received), datetime.now(UTC)
    later = ended + timedelta(minutes=30)

    with pytest.MonkeyPatch.context() as clock:
        clock.setattr(time, "time", later.timestamp)
        LiveSession(session.recording.settings, *next(unfinished_sessions(tmp_path))).finish()
    # With no receipts to cut by, the half hour would show.
    assert build_timeline(record_of(received)).duration_ms < 300_000
    context = SessionContext(kind="remote", created_at=ended - timedelta(minutes=1), submitted_at=ended)
    receipts = [Receipt(in_time, ended, "session"), Receipt(len(received) - in_time, later, "session", late=True)]
    record = Record(context, record_of(received).events, receipts)
    assert replay(build_timeline(record)).files["b.py"].text == "final answer"
    assert analyse(record).integrity.flags == ["work_arrived_late"]


def test_a_silent_server_neither_holds_up_the_ending_nor_lets_later_work_in(session, received, monkeypatch):
    types(session)
    session.shipper.retire()
    passes, asked, answering = ServerLink.post, [], threading.Event()

    def post(*request):
        asked.append(datetime.now(UTC))
        (session.recording.workspace / "after.py").write_text("too late")
        answering.wait()
        passes(*request)

    monkeypatch.setattr(ServerLink, "post", post)
    ending = threading.Thread(target=submits, args=[session])
    ending.start()
    try:
        eventually(lambda: asked and session.saved.closed, 20)
    finally:
        answering.set()
        ending.join()
    assert list(replayed(received)) == ["a.py"]
    assert next(e for e in record_of(received).events if e.event_type == "session.ended").timestamp_utc <= asked[0]


def answers(monkeypatch, session, *minutes_left):
    """The server, whose date is not this machine's, answers once with each of these and is then out of reach."""
    waiting, now = list(minutes_left), datetime(2001, 1, 1, tzinfo=UTC)

    def get(*_):
        if not waiting:
            raise TemporaryFailure("Offline.")
        ends = now + timedelta(minutes=waiting.pop(0))
        return msgspec.structs.replace(session.saved.bootstrap, server_time=now, deadline_at=ends)

    monkeypatch.setattr(ServerLink, "get", get)


@pytest.mark.parametrize("minutes", [30, 0])
def test_after_an_offline_restart_the_time_left_shows_and_ends_nothing(session, monkeypatch, tmp_path, minutes):
    answers(monkeypatch, session, minutes)
    session.ask_server()
    _, session.saved = next(unfinished_sessions(tmp_path))
    notes = []
    clock = deadline.Deadline(session, notes.append)
    time.sleep(0.4)
    clock.stop()
    assert clock.seconds_left() == pytest.approx(minutes * 60, abs=30)
    assert notes == []


@pytest.mark.parametrize("extra_time", [[], [10]])
def test_sleeping_past_the_deadline_ends_the_session_unless_there_is_extra_time(session, monkeypatch, extra_time):
    answers(monkeypatch, session, 30, *extra_time)
    seconds, notes = [0], []
    monkeypatch.setattr(deadline, "seconds_including_sleep", lambda: seconds[0], raising=False)
    clock = deadline.Deadline(session, notes.append)
    eventually(lambda: clock.seconds_left() == 30 * 60, 5)
    time.sleep(0.1)
    seconds[0] = 3600
    eventually(lambda: notes or clock.seconds_left() == 10 * 60, 5)
    clock.stop()
    assert notes == ([] if extra_time else ["The time is up."])


@pytest.mark.parametrize(
    ("seconds", "writes", "flags"),
    [(CLOSING_SECONDS + 2 * EXIT_SECONDS, True, []), (3600, False, []), (3600, True, ["work_arrived_late"])],
    ids=["the editor is slow to close", "a late ending only discards a tab", "a late ending changes a file"],
)
def test_an_ending_after_the_deadline_is_flagged_only_if_it_brings_late_work(session, received, seconds, writes, flags):
    types(session)
    tab = {"type": "ide.file.created", "path": f"{UNTITLED}Untitled-1", "payload": {"text": "notes"}}
    with session.recording.edit_log.open("a") as edit_log:
        edit_log.write(json.dumps(tab) + "\n")
    window = session.recording.open_stream("ide")
    window.emit(tab["type"], Payload(**tab["payload"]), f"file:{tab['path']}")
    window.close()
    session.shipper.stop()
    session.shipper.deliver()
    in_time, deadline_at = len(received), datetime.now(UTC)
    if writes:
        (session.recording.workspace / "b.py").write_text("saved = True")
    submits(session)

    arrived_at = deadline_at + timedelta(seconds=seconds)
    receipts = [Receipt(in_time, deadline_at, "session"), Receipt(len(received) - in_time, arrived_at, "session", True)]
    context = SessionContext(submitted_at=deadline_at)
    assert analyse(Record(context, record_of(received).events, receipts)).integrity.flags == flags


@pytest.mark.parametrize(
    ("script", "shown"),
    [
        ("#!/bin/sh\necho 'FATAL:gpu_data_manager.cc' >&2; exit 133", "It closed with an error."),
        ("", "It could not be"),
    ],
)
def test_an_editor_that_fails_to_start_is_explained_without_its_own_output(session, tmp_path, script, shown):
    (editor := tmp_path / "code").write_text(script)
    editor.chmod(0o755)
    recorder = EditorManager(new_recording(tmp_path, editor=str(editor)))
    session.reopen(recorder)

    eventually(lambda: session.readiness(recorder).can_reopen)
    detail = session.readiness(recorder).detail
    assert detail.startswith(shown)
    assert not any(word in detail for word in ("FATAL", "status", "Errno"))
