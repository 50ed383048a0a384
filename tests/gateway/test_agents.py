"""The real Claude Code and Codex, through a longer conversation."""

import json
import re

import pytest

from tests.support.agents import CODEX, Terminal, is_main_request, script_call
from tests.support.upstream import Call, Reply
from workprint.gateway.errors import UNAVAILABLE

pytestmark = pytest.mark.slow

FAILING = "import sys\nprint('one test failed')\nsys.exit(3)\n"
PASSWORD = "hunter2-hunter2"


def runs(candidate):
    keys = ("command", "task_type", "exit_code", "output")
    return [tuple(run.get(key) for key in keys) for run in candidate.recorded("ai.tool_result")]


def terminal_of(candidate, upstream, folder):
    terminal = Terminal(candidate.server, upstream, candidate.session, folder)
    files = {
        "test_it.py": FAILING,
        ".env": f"DB_PASSWORD={PASSWORD}\n",
        "AGENTS.md": "Be tidy.",
        "CLAUDE.md": "Be tidy.",
    }
    for name, text in files.items():
        (terminal.workspace / name).write_text(text)
    return terminal


def test_claude_code_with_a_subagent_a_retry_and_a_compaction(new_candidate, upstream, tmp_path):
    candidate = new_candidate(allowed_models=["claude-sonnet-4-5"])
    terminal = terminal_of(candidate, upstream, tmp_path)
    upstream.script(
        Reply("Busy.", status=429, headers={"retry-after": "0"}),
        Reply("", [Call("Bash", {"command": "python3 test_it.py"}), Call("Bash", {"command": "cat .env"})]),
        Reply(f"It is {PASSWORD}.", [Call("Agent", {"description": "Fix", "prompt": "Fix it"})]),
        when=is_main_request,
    )
    write = Call("Write", {"file_path": str(terminal.workspace / "fix.py"), "content": "FIXED = True\n"})
    upstream.script(Reply("", [write]), when=lambda request: "x-claude-code-agent-id" in request.headers)
    terminal.run("claude", "-p", "why does @test_it.py fail?", "--allowedTools", "Bash,Write")
    terminal.run("claude", "--continue", "-p", "/compact")
    terminal.run("claude", "--continue", "-p", "thanks")

    first, _ = prompts = candidate.recorded("ai.prompt")
    assert [prompt["prompt_text"] for prompt in prompts] == ["why does @test_it.py fail?", "thanks"]
    assert runs(candidate) == [("python3 test_it.py", "test", 3, "one test failed"), ("cat .env", "other", 0, None)]
    (by_subagent,) = [each for each in candidate.recorded("ai.response") if each.get("tool_calls") == [vars(write)]]
    assert by_subagent["prompt_id"] == first["prompt_id"]
    assert (terminal.workspace / "fix.py").exists()
    assert candidate.recorded("ai.side_response")
    assert PASSWORD in json.dumps([request.body for request in upstream.requests])
    assert PASSWORD not in json.dumps(candidate.events())
    assert upstream.other_hosts == []


def test_codex_resumed_with_another_model_and_then_out_of_budget(new_candidate, upstream, tmp_path):
    candidate = new_candidate(allowed_models=["gpt-6.3-astra", "gpt-5.5"], ai_token_budget=1_000_000)
    terminal = terminal_of(candidate, upstream, tmp_path)
    upstream.script(Reply("", [script_call("exec_command", {"cmd": "python3 test_it.py"})]), "It fails.")
    terminal.run("codex", *CODEX, "run the test")
    direct_call = Reply("", [Call("exec_command", {"cmd": "python3 test_it.py"})])
    upstream.script(direct_call, Reply("Again.", usage=(10**6, 1)), when=is_main_request)
    terminal.run("codex", *CODEX, "--model", "gpt-5.5", "resume", "--last", "run the test")
    said = terminal.run("codex", *CODEX, "once more", check=False)

    assert candidate.recorded("ai.prompt", "prompt_text") == ["run the test"] * 2
    assert runs(candidate) == [("python3 test_it.py", "test", 3, "one test failed")] * 2
    assert "used its 1,000,000 AI tokens" in said
    assert "web_search" not in [tool["type"] for tool in upstream.requests[-1].body["tools"]]
    assert upstream.other_hosts == []


@pytest.mark.parametrize("command", [("claude", "-p"), ("codex", *CODEX)], ids=["claude", "codex"])
def test_an_agent_starts_within_the_practice_budget_and_shows_why_it_is_refused(
    new_candidate, upstream, tmp_path, command
):
    upstream.models = ["gpt-5.5", "claude-opus-5-6"]
    terminal = terminal_of(new_candidate(ai_token_budget=100_000), upstream, tmp_path)
    upstream.script("It works.", *[Reply("Incorrect API key.", status=401)] * 20, when=is_main_request)
    assert "It works." in terminal.run(*command, "hello")
    assert UNAVAILABLE in terminal.run(*command, "hello", check=False)


@pytest.mark.parametrize(
    ("terms", "says"),
    [({"ai_token_budget": 0}, "has used its 0 AI tokens"), ({"allowed_ai_providers": []}, "is done without AI")],
)
def test_claude_code_shows_a_refusal_and_not_a_failed_sign_in(new_candidate, upstream, tmp_path, terms, says):
    said = terminal_of(new_candidate(**terms), upstream, tmp_path).run("claude", "-p", "hello", check=False)
    assert says in said
    assert not re.search("authenticate|login", said), said
