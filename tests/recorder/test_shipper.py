"""The spool, and its delivery to a server that is away, busy or particular."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.parts import eventually, free_port
from tests.support.recordings import new_recording, spooled
from workprint.contract.errors import BadInput
from workprint.contract.reading import read_batch
from workprint.recorder import spool
from workprint.recorder.link import Refused, ServerLink, TemporaryFailure
from workprint.recorder.saved import SavedSession, delete_finished_folders, new_folder
from workprint.recorder.shipper import REFUSED, TRIES, Shipper
from workprint.recorder.spool import SpoolStream


class Ingest(BaseHTTPRequestHandler):
    """Gives each of the server's scripted `answers`, and then reads events as the real one does."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.times.append(time.monotonic())
        scripted = self.server.answers.pop(0) if self.server.answers else None
        status, headers, answer = scripted or self.accept(body)
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer.encode())

    def accept(self, body):
        if b"forbidden words" in body:
            return self.server.filter_status, {}, "<html>A proxy's filter</html>"
        try:
            events = read_batch(body)
        except BadInput as error:
            return 400, {}, json.dumps({"error": str(error)})
        self.server.numbers += [event.sequence_no for event in events]
        self.server.placeholders_for += [event for event in events if event.event_type == "stream.withheld"]
        return 200, {}, json.dumps({"received": len(events)})

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def listener():
    with ThreadingHTTPServer(("127.0.0.1", 0), Ingest) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        server.placeholders_for = []
        server.link = ServerLink(f"http://127.0.0.1:{server.server_port}", "token")
        yield server
        server.shutdown()


@pytest.fixture
def ingest(listener):
    listener.answers, listener.times, listener.numbers = [], [], []
    listener.placeholders_for, listener.filter_status = [], 400
    return listener


def stream_of(folder, count):
    stream = SpoolStream(folder, "session", "desktop")
    for _ in range(count):
        stream.emit("session.heartbeat")
    return stream


def test_a_segment_is_deleted_only_once_it_is_acknowledged(ingest, tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "SEGMENT_BYTES", 1000)
    stream_of(tmp_path, 30).close()
    before = spooled(tmp_path)

    with pytest.raises(TemporaryFailure):
        Shipper(tmp_path, ServerLink(f"http://127.0.0.1:{free_port()}")).deliver()
    assert spooled(tmp_path) == before

    Shipper(tmp_path, ingest.link).deliver()
    assert ingest.numbers == list(range(31))
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize("status", [429, 503])
def test_it_waits_as_long_as_retry_after_says_whoever_asks(ingest, tmp_path, status):
    stream_of(tmp_path, 3)
    ingest.answers = [(status, {"Retry-After": "2"}, '{"error": "Busy."}')]
    shipper = Shipper(tmp_path, ingest.link)
    shipper.start()
    eventually(lambda: str(shipper.problem) == "Busy.")
    shipper.drain()
    shipper.stop()

    assert ingest.times[1] - ingest.times[0] >= 2
    assert ingest.numbers == [0, 1, 2]


@pytest.mark.parametrize(
    "answer",
    [
        (200, {}, "<html>Sign in to the hotel's network</html>"),
        (302, {"Location": "/"}, ""),
        (502, {}, "Bad gateway"),
        (403, {}, '{"message": "Blocked"}'),
        *[(status, {}, "<html>Proxy</html>") for status in (400, 404, 407, 409)],
    ],
)
def test_an_answer_that_is_not_the_servers_acknowledges_nothing(ingest, tmp_path, answer):
    stream_of(tmp_path, 2)
    # After a 400 or a 403, an empty batch is tried too.
    ingest.answers = [answer] * (2 if answer[0] in (400, 403) else 1)
    shipper = Shipper(tmp_path, ingest.link)
    with pytest.raises(TemporaryFailure):
        shipper.deliver()
    shipper.deliver()
    assert ingest.numbers == [0, 1]


def test_a_batch_that_a_proxy_finds_too_large_goes_in_halves(ingest, tmp_path):
    stream_of(tmp_path, 4)
    ingest.answers = [(413, {}, "<html>Too large</html>")]
    Shipper(tmp_path, ingest.link).deliver()
    assert ingest.numbers == [0, 1, 2, 3]


def test_an_event_that_a_proxy_refuses_only_once_arrives(ingest, tmp_path):
    stream_of(tmp_path, 1)
    ingest.answers = [(400, {}, "<html>Proxy</html>")]
    Shipper(tmp_path, ingest.link).deliver()
    assert ingest.numbers == [0]


@pytest.mark.parametrize("status", [400, 403, 406])
@pytest.mark.parametrize("payload", [{"idle_seconds": "many"}, {"app_name": "forbidden words"}])
def test_one_refused_event_is_set_aside_and_the_rest_go_on(ingest, tmp_path, payload, status):
    ingest.filter_status = status
    stream = stream_of(tmp_path, 5)
    stream.emit("os.idle", payload)
    stream.close()
    Shipper(tmp_path, ingest.link).deliver()

    assert ingest.numbers == list(range(7))
    assert [event.sequence_no for event in ingest.placeholders_for] == [5]
    assert json.loads((tmp_path / REFUSED).read_text())["payload"] == payload


@pytest.mark.parametrize(
    ("event_type", "path", "named"),
    [
        ("ide.file.created", "a.py", "file:a.py"),
        ("ide.file.created", "forbidden words.py", "file:"),
        ("ide.clipboard.copy", "a.py", "session"),
    ],
)
def test_a_stand_in_names_the_file_whose_text_it_lacks_if_it_may(ingest, tmp_path, event_type, path, named):
    stream_of(tmp_path, 0).emit(event_type, {"text": "forbidden words"}, f"file:{path}")
    Shipper(tmp_path, ingest.link).deliver()
    assert [event.artifact_ref for event in ingest.placeholders_for] == [named]


PORTAL = 403, {}, "<html>Sign in to the hotel's network</html>"


@pytest.mark.parametrize(
    "answers",
    [
        *([PORTAL, None] * blips + [PORTAL] * length for blips in range(3) for length in (1, 2, 5)),
        # Only the empty batches get through, so the stand-in is refused too.
        [PORTAL, None] * TRIES + [PORTAL],
    ],
)
def test_a_portal_that_comes_and_goes_has_nothing_set_aside(ingest, tmp_path, answers):
    stream_of(tmp_path, 1)
    ingest.answers = list(answers)
    shipper = Shipper(tmp_path, ingest.link)
    for _ in answers:
        with suppress(TemporaryFailure):
            shipper.deliver()
    assert (ingest.numbers, ingest.placeholders_for) == ([0], [])
    assert not (tmp_path / REFUSED).exists()


@pytest.mark.parametrize("status", [400, 401, 403])
def test_a_server_that_refuses_everything_has_nothing_set_aside(ingest, tmp_path, status):
    stream_of(tmp_path, 4)
    ingest.answers = [(status, {}, '{"error": "Not you."}')] * 2
    with pytest.raises(Refused, match="Not you"):
        Shipper(tmp_path, ingest.link).deliver()
    assert len(spooled(tmp_path)) == 4
    assert not (tmp_path / REFUSED).exists()


def test_a_line_is_sent_only_when_it_is_whole(ingest, tmp_path):
    stream_of(tmp_path, 3)
    (segment,) = tmp_path.iterdir()
    whole = segment.read_bytes()
    shipper = Shipper(tmp_path, ingest.link)

    segment.write_bytes(whole[:-20])
    shipper.deliver()
    assert ingest.numbers == [0, 1]
    segment.write_bytes(whole)
    shipper.deliver()
    assert ingest.numbers == [0, 1, 2]


def test_events_wait_in_memory_while_the_disk_is_full(ingest, tmp_path):
    stream = stream_of(tmp_path, 0)
    full = tmp_path / f"{stream.id}.000000.jsonl"
    full.symlink_to("/dev/full")
    stream.emit("session.started")
    full.unlink()
    stream.close()
    Shipper(tmp_path, ingest.link).deliver()
    assert ingest.numbers == [0, 1]


def test_what_failed_writes_leave_does_not_hide_that_a_source_has_recorded(ingest, tmp_path):
    stream = stream_of(tmp_path, 1)
    for number, left in enumerate(['{"event_id": "ha', "", ""], 1):
        (tmp_path / f"{stream.id}.{number:06}.jsonl").write_text(left)
    Shipper(tmp_path, ingest.link).deliver()
    assert spool.sources_in(tmp_path) == {"desktop"}
    assert len(list(tmp_path.iterdir())) == 2


def test_what_a_finished_session_left_is_swept_and_an_open_one_is_not(tmp_path):
    finished, unfinished = new_folder(tmp_path), new_folder(tmp_path)
    for folder in (finished, unfinished):
        stream_of(folder / "spool", 1)
    SavedSession("", "token", new_recording(tmp_path).bootstrap, "").write(unfinished)
    delete_finished_folders(tmp_path)
    assert not finished.exists()
    assert len(spooled(unfinished / "spool")) == 1


def test_half_a_character_is_replaced_and_the_length_kept(ingest, tmp_path):
    stream_of(tmp_path, 0).emit("browser.search", {"query": "a\ud83db😀"})
    Shipper(tmp_path, ingest.link).deliver()
    assert spooled(tmp_path)[0]["payload"]["query"] == "a\ufffdb😀"
    assert ingest.numbers == [0]


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["emit", "emit", "deliver", "outage", "restart"]), max_size=25))
def test_every_event_arrives_whatever_fails_and_whenever(listener, tmp_path_factory, steps):
    listener.answers, listener.times, listener.numbers = [], [], []
    folder = tmp_path_factory.mktemp("spool")
    stream, shipper = stream_of(folder, 0), Shipper(folder, listener.link)
    for step in steps:
        if step == "emit":
            stream.emit("ide.snapshot", {"content": "x" * (spool.SEGMENT_BYTES // 3)})
        elif step == "restart":
            shipper = Shipper(folder, listener.link)
        else:
            listener.answers = [(500, {}, "")] * (step == "outage")
            with suppress(TemporaryFailure):
                shipper.deliver()
    stream.close()
    listener.answers = []
    shipper.deliver()
    assert set(listener.numbers) == set(range(steps.count("emit") + 1))
