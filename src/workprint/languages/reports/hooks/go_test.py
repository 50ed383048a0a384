"""`go test` starts each package's test program through this, which sends each test's outcome.

A Go test program reports on the standard output that it shares with the work, and one panic ends it. So its report
counts only if it ran to its end. If it did not, each expected test is run again by itself.
"""

import json
import os
import re
import subprocess
import sys
import tempfile

EVENT = re.compile(r"\x16(?:=== (?:RUN|CONT|NAME) +(\S*)|--- (PASS|FAIL|SKIP): (\S+) \()")
STATUSES = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}


def run(*options):
    """Each test's outcome, or None if the program did not finish; and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        # The program writes this profile as its last act.
        profile = f"{folder}/profile"
        command = [*sys.argv[1:], "-test.v=test2json", "-test.failfast=false", f"-test.memprofile={profile}", *options]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        finished = os.path.exists(profile)
    output = done.stdout.decode(errors="replace")
    outcomes, logs, running = [], {}, ""
    for line in output.split("\n"):
        event = EVENT.search(line)
        if not event:
            logs.setdefault(running, []).append(line.strip())
        elif event[2]:
            outcomes.append((event[3], STATUSES[event[2]], "\n".join(logs.get(event[3], []))))
        else:
            running = event[1]
    agrees = (done.returncode != 0) == any(status == "failed" for _, status, _ in outcomes)
    return outcomes if finished and agrees else None, output, done.returncode


def send(name, status, message):
    line = json.dumps({"group": package, "name": name, "status": status, "message": message[:600]})
    with open("/tmp/.workprint/stream", "w") as stream:
        stream.write(f"\x1ego\x1f{line}")


def run_alone(name):
    outcomes, output, _ = run("-test.run=" + "/".join(f"^{re.escape(part)}$" for part in name.split("/")))
    if outcomes is None:
        panic = re.search(r"^(?:panic|fatal error): .*", output, re.MULTILINE)
        send(name, "failed", panic[0] if panic else "The program exited before the test finished.")
    for outcome in outcomes or []:
        if outcome[0] == name:
            send(*outcome)


if not sys.argv[1].endswith(".test"):
    os.execv(sys.argv[1], sys.argv[1:])
package = os.path.relpath(os.getcwd(), os.environ["WORKPRINT_WORK"]).strip(".")
outcomes, output, exit_code = run()
print(output.replace("\x16", ""), end="", flush=True)
for outcome in outcomes or []:
    send(*outcome)
if outcomes is None:
    with open("/tmp/.workprint/expected.json") as expected:
        for runner, group, name in json.load(expected):
            if (runner, group) == ("go", package):
                run_alone(name)
sys.exit(exit_code)
