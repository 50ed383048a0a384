"""cargo starts each program through this. A test program is given a log file, which the work's prints cannot reach.

A stack overflow ends the whole program, so each expected test that it did not log is run again by itself.
"""

import json
import os
import re
import subprocess
import sys
import tempfile

STATUSES = {"ok": "passed", "failed": "failed", "ignored": "skipped"}
PANIC = re.compile(r"^---- (\S+) stdout ----\n(.*?)(?=\nnote: run with|\n----|\n+failures:)", re.MULTILINE | re.DOTALL)


def send(name, status, message):
    line = json.dumps({"group": program[1], "name": name, "status": status, "message": message[:600]})
    with open("/tmp/.workprint/stream", "w") as stream:
        stream.write(f"\x1ecargo\x1f{line}")


def run(*arguments):
    """Sends the outcomes. Gives the names of their tests, and the exit code."""
    with tempfile.NamedTemporaryFile("r", errors="replace") as log:
        done = subprocess.run([sys.argv[1], *arguments, "--logfile", log.name], stdout=subprocess.PIPE)
        outcomes = re.findall(r"^(ok|failed|ignored)\b.* (\S+)$", log.read(), re.MULTILINE)
    output = done.stdout.decode(errors="replace")
    print(output, end="")
    panics = dict(PANIC.findall(output))
    for status, name in outcomes:
        message = re.sub(r"(?s)\A.*?thread '.*? panicked at", "Panicked at", panics.get(name, ""))
        send(name, STATUSES[status], message)
    return {name for _, name in outcomes}, done.returncode


program = re.search(r"/deps/(\w+)-[0-9a-f]+$", sys.argv[1])
if not program:
    os.execv(sys.argv[1], sys.argv[1:])
logged, exit_code = run(*sys.argv[2:])
# A signal ended it.
if exit_code < 0:
    with open("/tmp/.workprint/expected.json") as expected:
        missing = [
            test[2] for test in json.load(expected) if test[:2] == ["cargo", program[1]] and test[2] not in logged
        ]
    for name in missing:
        _, code = run(name, "--exact", "--include-ignored")
        if code < 0:
            send(name, "failed", f"The program crashed in this test, with signal {-code}.")
sys.exit(exit_code)
