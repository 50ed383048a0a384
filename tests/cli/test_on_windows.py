"""The commands, under a Windows Python in Wine."""

import json
import os
import select

import httpx
import pytest

from tests.support.parts import free_port
from tests.support.server import workprint
from tests.support.wine import windows_path
from workprint.synthetic.builder import SessionBuilder

# As on a real Windows, where output that goes to a pipe or a file is in the system's code page.
CODE_PAGE = {"PYTHONUTF8": "0"}


@pytest.fixture
def command(windows_python, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKPRINT_DATA", str(tmp_path / "Zoë's données"))

    def run(*arguments):
        with windows_python.start("-m", "workprint", *arguments, env=CODE_PAGE) as process:
            # Wine hands these pipes on to whatever the command leaves running, so their end may never come.
            pipes = {pipe.fileno(): b"" for pipe in (process.stdout, process.stderr)}
            while (running := process.poll() is None) | bool(ready := select.select(pipes, [], [], 0.1)[0]):
                read = {pipe: os.read(pipe, 65536) for pipe in ready}
                if not running and not any(read.values()):
                    break
                pipes = {pipe: so_far + read.get(pipe, b"") for pipe, so_far in pipes.items()}
        output, errors = (text.decode(errors="replace").replace("\r\n", "\n") for text in pipes.values())
        assert "Traceback" not in errors, errors
        return process.returncode, errors if process.returncode and not output else output

    return run


def story(**options):
    builder = SessionBuilder(files={"main.py": ""}, **options).types("# 数える\nprint('é')\n" * 4)
    return builder.asks("Why?", "```python\ntotal = sum(values)\n```").saves().tests(passed=True)


def test_score_gives_the_same_result_as_here(command, tmp_path):
    file = tmp_path / "séance 1.json"
    file.write_text(json.dumps(story(session_id="セッション").session_file(), ensure_ascii=False), encoding="utf-8-sig")
    status, printed = command("score", windows_path(file), "--json")
    assert status == 0, printed
    assert json.loads(printed) == json.loads(workprint("score", file, "--json").stdout)
    status, printed = command("score", windows_path(file))
    assert (status, "HACI" in printed) == (0, True), printed


def test_start_status_and_stop(command):
    port = free_port()
    assert command("status")[0] == 1
    try:
        status, printed = command("start", "--port", str(port))
        assert (status, "started" in printed) == (0, True), printed
        assert "already running" in command("start", "--port", str(port))[1]
        status, printed = command("status")
        assert (status, f":{port}" in printed) == (0, True), printed
        headers = {"Authorization": f"Bearer {command('token')[1].strip()}"}
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False, timeout=120) as client:
            assert client.post("/score-session", json=story().session_file()).json()["haci_score"] is not None
    finally:
        stopped = command("stop")
    assert stopped == (0, "Workprint stopped.\n")
    assert command("status")[0] == 1
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)
