"""The real Claude Code and Codex, set up by the extension's own code, and kept from every other host."""

import json
import subprocess
from pathlib import Path

from tests.support.parts import program, search_path
from tests.support.upstream import Call
from workprint.recorder.editor import EXTENSION

CODEX = ["exec", "--skip-git-repo-check", "--sandbox", "workspace-write"]

_SET_UP = """
const { terminalVariables, writeSettings } = require(process.argv[1]);
const [session, offer] = JSON.parse(process.argv[2]);
writeSettings(session, offer);
console.log(JSON.stringify(terminalVariables(session)));
"""


def offline(upstream):
    """Variables that send any call to another host to the scripted upstream, which notes and refuses it."""
    proxy = upstream.url.removesuffix("/v1")
    return {"HTTPS_PROXY": proxy, "https_proxy": proxy, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}


def is_main_request(request):
    """A step of an agent's own loop, and not a title, a subagent's step or the panel's question."""
    if turn := request.headers.get("x-codex-turn-metadata"):
        return json.loads(turn).items() >= {"thread_source": "user", "request_kind": "turn"}.items()
    return bool(request.body.get("tools")) and "x-claude-code-agent-id" not in request.headers


def script_call(tool, argument):
    """How Codex's default model calls a tool."""
    return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


class Terminal:
    """What a terminal of the managed editor holds, without the editor."""

    def __init__(self, server, upstream, session, folder):
        self.workspace, self.home = Path(folder, "work"), Path(folder, "home")
        self.workspace.mkdir()
        self.home.mkdir()
        token = session["session_token"]
        given = {"gatewayUrl": f"{server.url}/ai/v1", "token": token, "folder": str(folder)}
        offer = server.client(token).get("/ai/v1/offer").json()
        script = [program("node"), "-e", _SET_UP, EXTENSION / "agent-setup.js", json.dumps([given, offer])]
        variables = json.loads(subprocess.run(script, check=True, capture_output=True).stdout)
        self.env = {"PATH": search_path(), "HOME": str(self.home), "SHELL": program("bash")}
        self.env |= offline(upstream) | variables

    def run(self, name, *arguments, check=True):
        command = [program(name), *arguments]
        done = subprocess.run(
            command,
            cwd=self.workspace,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=200,
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr
