"""One table of command lines, read alike by the Python reader, the gateway and the VS Code extension."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.parts import program
from workprint.gateway.clients.activity import AgentCommand
from workprint.gateway.commands import run_payload
from workprint.gateway.conversation import ChatRequest
from workprint.gateway.secrets import SecretMasker
from workprint.languages.shell import MAX_LINE_CHARS, read_command_line
from workprint.recorder.editor import EXTENSION

TABLE = tomllib.loads(Path(__file__).with_name("commands.toml").read_text(encoding="utf-8"))
EXPECTED = {
    line: (task_type, privacy == "kept")
    for task_type, groups in TABLE.items()
    for privacy, lines in groups.items()
    for line in lines
}


def gateway_payload(line):
    return run_payload(AgentCommand("1", line, 0, "printed"), SecretMasker(ChatRequest([], False)))


def read_by_gateway(lines):
    payloads = map(gateway_payload, lines)
    return [(payload.task_type, payload.output is not None) for payload in payloads]


def read_by_extension(lines):
    script = f"""
        const {{ keepsOutput, taskTypeOf }} = require({json.dumps(str(EXTENSION / "shell.js"))});
        const lines = JSON.parse(fs.readFileSync(0));
        console.log(JSON.stringify(lines.map((line) => [taskTypeOf(line), keepsOutput(line)])));
    """
    printed = subprocess.check_output([program("node"), "-e", script], input=json.dumps(lines).encode())
    return list(map(tuple, json.loads(printed)))


@pytest.mark.parametrize("read", [read_by_gateway, read_by_extension])
def test_each_line_has_its_type_and_only_the_output_of_the_work_is_kept(read):
    found = dict(zip(EXPECTED, read(list(EXPECTED)), strict=True))
    assert {line: answer for line, answer in found.items() if answer != EXPECTED[line]} == {}


@pytest.mark.parametrize("read", [read_by_gateway, read_by_extension])
def test_no_way_of_joining_cat_to_a_run_keeps_what_cat_printed(read):
    runs = [line for line, (_, kept) in EXPECTED.items() if kept]
    lines = [f"cat notes.txt{joint}{run}" for run in runs for joint in ("; ", " && ", " || ", "\n")]
    lines += [f"{run}\ncat notes.txt" for run in runs]
    assert [line for line, (_, kept) in zip(lines, read(lines), strict=True) if kept] == []


def test_no_usual_spelling_has_a_part_that_the_reader_does_not_know():
    assert [line for line in TABLE["test"]["kept"] if "unknown" in read_command_line(line).kinds] == []


@pytest.mark.parametrize(
    ("line", "watches", "may_watch"),
    [
        *((line, True, True) for line in ("ptw", "npx jest --watchAll", "npm run test:watch", "watch -n 2 pytest")),
        *((line, True, True) for line in ("node --test --watch", "cargo watch -x test", "ls | entr -c pytest")),
        *((line, False, True) for line in ("npm test", "npx vitest")),
        *((line, False, False) for line in ("pytest", "vitest run", "jest --watchAll=false")),
    ],
)
def test_watchers(line, watches, may_watch):
    found = read_command_line(line).commands[-1].invocation
    assert (found.kind, found.watches, found.may_watch) == ("test", watches, may_watch)


def test_the_gateway_drops_text_that_is_written_and_keeps_a_script_that_is_run():
    written = gateway_payload("cat > check.py <<'EOF'\nimport main\nEOF\npython check.py").command
    assert written == "cat > check.py <<'EOF'\nEOF\npython check.py"
    script = "python - <<'EOF'\nimport main\nEOF"
    assert gateway_payload(script).command == script
    # The second is how the first release stored it.
    for stored in (written, "cat > check.py <<\npython check.py"):
        assert read_command_line(stored).commands[-1].invocation.arguments == ("check.py",)


@pytest.mark.parametrize(
    "line",
    ["pytest 'unclosed", "x" * (MAX_LINE_CHARS + 1), "sh -c " * 9 + "ls", "(" * 5000, "a | " * 2000 + "b"],
    ids=len,
)
def test_what_cannot_be_read_is_unknown_and_private(line):
    found = read_command_line(line)
    assert "unknown" in found.kinds
    assert not found.prints_only_work


def test_many_options_in_a_row_take_no_exponential_time():
    programs = ("npm", "python", "uv run", "docker run", "sudo", "grep", "echo")
    lines = [f"{name} {options * 40}" for name in programs for options in ("-w ", "-p 1 ", "-w workspace ")]
    assert read_by_gateway(lines) == read_by_extension(lines)


PIECES = ["pytest", "cat a", "env", "sh -c", "A=1", " ", "\n", "<<E", "E", "$(", "\0", "\ud800", *"'\"`;&|()<>{}\\#"]


@settings(max_examples=300, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_read_without_an_error(line):
    found = read_command_line(line)
    assert found.task_type != "other" or not found.prints_only_work
