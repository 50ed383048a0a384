import contextlib
import secrets
from pathlib import Path

from tests.support.events import event
from tests.support.parts import eventually, program
from tests.support.server import Server


def test_a_full_disk_acknowledges_nothing_and_work_resumes_when_there_is_room(tmp_path):
    server = Server(tmp_path)
    data, seed = server.settings.data, tmp_path / "seed"
    small_disk = ["--dev-bind", "/", "/", "--bind", data, seed, "--size", str(8 * 2**20), "--tmpfs", data]
    copy_in = ["sh", "-c", 'cp -r "$1/." "$2" && shift 2 && exec "$@"', "sh", seed, data]
    with contextlib.closing(server.start(under=[program("bwrap"), "--die-with-parent", *small_disk, *copy_in])):
        session_id = server.new_session("manifest-python-cli-web")["id"]
        filler = Path(f"/proc/{server.process.children()[0].pid}/root{data}/filler")
        with contextlib.suppress(OSError):
            filler.write_bytes(bytes(8 * 2**20))

        def send(number):
            large = event(session_id, number, payload={"command_id": secrets.token_hex(100_000)})
            return server.admin.post("/api/events", json={"event": large})

        refused = send(1)
        assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
        assert "disk is full" in refused.json()["error"]
        assert server.admin.get(f"/api/sessions/{session_id}").json()["event_counts_by_source"] == {}

        filler.unlink()

        assert send(1).status_code == 200
        server.admin.post(f"/api/sessions/{session_id}/status", json={"status": "submitted"})
        eventually(lambda: server.admin.get(f"/api/sessions/{session_id}").json()["status"] == "scored")
        assert len(server.admin.get(f"/api/sessions/{session_id}/events").json()["events"]) == 1
