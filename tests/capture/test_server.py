"""Our MCP server, as other clients meet it."""

import hashlib
import json
import subprocess
from pathlib import Path

from tests.support.capture_faults import OTHER_RUN, tiny_png
from tests.support.parts import program
from workprint.capture.local import SERVE_COMMAND
from workprint.capture.writer import RunWriter


def record(data, frames):
    with RunWriter(data, "screen", 20) as run:
        for shade in range(frames):
            run.add_frame(tiny_png(shade), run.now())
    return run.run_id


def on_disk(data):
    return {path: path.stat().st_mtime_ns for path in data.rglob("*")}


def test_the_typescript_sdk_reads_a_run_and_changes_nothing(data):
    run_id = record(data, 30)
    before = on_disk(data)
    script = Path(__file__).with_name("second_client.mjs")
    found = json.loads(subprocess.check_output([program("node"), script, *SERVE_COMMAND], timeout=120))

    assert found["server"]["name"] == "workprint-capture"
    assert found["tools"] == []
    assert [template["name"] for template in found["resourceTemplates"]] == ["batch", "frame"]
    assert (found["status"]["runId"], found["status"]["state"]) == (run_id, "stopped")
    assert found["hashes"] == [hashlib.sha256(tiny_png(shade)).hexdigest() for shade in range(30)]
    assert on_disk(data) == before


def test_wrong_requests_get_the_protocols_errors_and_no_detail(data):
    for _ in range(21):
        uri = f"lba-capture://session/{record(data, 1)}"
    sha256 = hashlib.sha256(tiny_png(0)).hexdigest()
    unavailable = [
        f"lba-capture://session/{OTHER_RUN}",
        "lba-capture://session/../grant-key.json",
        f"file://{data}/keys/grant-key.json",
        f"{uri}/",
        f"{uri}?limit=1",
        *(f"{uri}/batch?{query}" for query in ("limit=0", "limit=13", "limit=1&limit=1", "limit=", "limit=+1", "x=1")),
        *(f"{uri}/batch?{query}" for query in ("afterFrame=2", "afterSample=2", "afterFrame=-1", "afterFrame")),
        f"{uri}/frame/1",
        f"{uri}/frame/2?sha256={sha256}",
        f"{uri}/frame/1?sha256={'0' * 64}",
    ]
    with subprocess.Popen(SERVE_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def send(line):
            print(line, file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        def ask(method, **params):
            return send(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))

        hello = ask(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "x", "version": "1"}
        )
        assert hello["result"]["protocolVersion"] == "2025-06-18"
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=server.stdin, flush=True)

        for address in unavailable:
            assert ask("resources/read", uri=address)["error"] == {"code": -32002, "message": "resource unavailable"}
        assert ask("resources/read", uri=7)["error"]["code"] == -32602
        assert ask("resources/read", uri="x" * 2049)["error"]["code"] == -32602
        assert ask("tools/call", name="start_capture")["error"]["code"] == -32601
        assert send("not json")["error"]["code"] == -32700
        assert len(ask("resources/list")["result"]["resources"]) == 20
        assert list(ask("resources/read", uri=f"{uri}/batch")["result"]) == ["contents"]
