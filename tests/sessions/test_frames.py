import hashlib
import random
from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from PIL import Image
from sqlalchemy import func, select, update

from tests.support.capture_faults import tiny_png
from tests.support.screenshots import manifest_with_screenshots
from workprint.contract.errors import Conflict
from workprint.contract.frames import NewFrame
from workprint.png import write_png
from workprint.sessions import frames
from workprint.store.tables.frames import frames as table
from workprint.store.tables.sessions import sessions

NOON = datetime(2026, 12, 3, 12, tzinfo=UTC)


def shot(second=0, png=None):
    png = png or tiny_png(second)
    return NewFrame("editor", NOON + timedelta(seconds=second), hashlib.sha256(png).hexdigest(), png)


class Candidate:
    def __init__(self, server, screenshots=True):
        session = server.new_session(manifest_with_screenshots(server, screenshots))
        self.id, self.client = session["id"], server.client(session["session_token"])
        self.frames = f"/api/sessions/{self.id}/frames"

    def send(self, frame, to=None, **changes):
        return self.client.post(to or self.frames, json=msgspec.to_builtins(frame) | changes)


def test_a_reviewer_sees_each_screenshot_once_in_order_until_the_session_is_erased(server):
    candidate, reviewer = Candidate(server), server.user("screenshot-reviewer")
    for second in (20, 10, 20):
        candidate.send(shot(second)).raise_for_status()

    listed = reviewer.get(candidate.frames).json()
    assert [frame["captured_at"] for frame in listed] == ["2026-12-03T12:00:10Z", "2026-12-03T12:00:20Z"]
    image = reviewer.get(listed[0]["url"])
    assert (image.content, image.headers["content-type"]) == (tiny_png(10), "image/png")

    server.admin.delete(f"/api/sessions/{candidate.id}").raise_for_status()
    assert reviewer.get(listed[0]["url"]).status_code == reviewer.get(candidate.frames).status_code == 404
    with server.installation.db.read() as connection:
        assert connection.scalar(select(func.count()).where(table.c.session_id == candidate.id)) == 0


def test_none_is_kept_unless_the_manifest_enables_them(server):
    candidate = Candidate(server, screenshots=False)
    assert candidate.send(shot()).status_code == 403
    assert server.admin.get(candidate.frames).json() == []


def test_a_session_token_writes_its_own_and_reads_none(server):
    candidate, other = Candidate(server), Candidate(server)
    candidate.send(shot()).raise_for_status()
    (frame,) = server.admin.get(candidate.frames).json()
    assert other.send(shot(), to=candidate.frames).status_code == 403
    assert candidate.client.get(candidate.frames).status_code == candidate.client.get(frame["url"]).status_code == 403
    assert server.client().get(frame["url"]).status_code == 401
    assert server.admin.get(f"{other.frames}/{frame['id']}").status_code == 404


def test_only_a_whole_png_of_a_managed_window_is_kept(server):
    candidate = Candidate(server)
    noise = write_png(Image.frombytes("RGB", (490, 490), random.Random(1).randbytes(490 * 490 * 3)), 2**20)
    assert candidate.send(shot(png=b"<svg onload=alert(1)>")).status_code == 400
    assert candidate.send(shot(), sha256="0" * 64).status_code == 400
    assert candidate.send(shot(), window="desktop").status_code == 400
    assert candidate.send(shot(), captured_at="0001-01-01T00:00:00+14:00").status_code == 400
    assert candidate.send(shot(png=noise)).status_code == 413
    assert server.admin.get(f"{candidate.frames}/{10**30}").status_code == 400
    assert server.admin.get(candidate.frames).json() == []


@pytest.mark.parametrize(("limit", "value"), [("MAX_FRAMES", 2), ("MAX_SESSION_BYTES", 2 * len(tiny_png(0)))])
def test_a_session_holds_only_so_much(server, monkeypatch, limit, value):
    monkeypatch.setattr(frames, limit, value)
    candidate = Candidate(server)
    for second in (1, 2, 2):
        frames.add_frame(server.installation.db, candidate.id, shot(second))
    with pytest.raises(Conflict, match="no more"):
        frames.add_frame(server.installation.db, candidate.id, shot(3))


def test_a_spool_can_be_delivered_for_a_day_after_the_end(server):
    candidate = Candidate(server)
    candidate.client.post(f"/api/sessions/{candidate.id}/status", json={"status": "submitted"}).raise_for_status()
    candidate.send(shot(1)).raise_for_status()
    with server.installation.db.write() as connection:
        long_ago = datetime.now(UTC) - timedelta(hours=25)
        connection.execute(update(sessions).where(sessions.c.id == candidate.id).values(submitted_at=long_ago))
    assert candidate.send(shot(2)).is_client_error


def test_an_export_carries_its_screenshots(server):
    candidate = Candidate(server)
    candidate.send(shot()).raise_for_status()
    export = server.admin.get(f"/api/sessions/{candidate.id}/export").content
    server.admin.delete(f"/api/sessions/{candidate.id}")

    server.admin.post("/api/imports", content=export).raise_for_status()

    (frame,) = server.admin.get(candidate.frames).json()
    assert server.admin.get(frame["url"]).content == tiny_png(0)
