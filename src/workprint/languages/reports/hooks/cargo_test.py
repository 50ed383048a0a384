"""cargo starts each program through this. A test program is given a log file, which the work's prints cannot reach."""

import json
import os
import re
import subprocess
import sys
import tempfile

STATUSES = {"ok": "passed", "failed": "failed", "ignored": "skipped"}

program = re.search(r"/deps/(\w+)-[0-9a-f]+$", sys.argv[1])
if not program:
    os.execv(sys.argv[1], sys.argv[1:])
with tempfile.NamedTemporaryFile("r", errors="replace") as log:
    done = subprocess.run([*sys.argv[1:], "--logfile", log.name], stdout=subprocess.PIPE)
    outcomes = re.findall(r"^(ok|failed|ignored)\b.* (\S+)$", log.read(), re.MULTILINE)
output = done.stdout.decode(errors="replace")
print(output, end="")
panics = dict(
    re.findall(r"^---- (\S+) stdout ----\n(.*?)(?=\nnote: run with|\n----|\n+failures:)", output, re.M | re.S)
)
for status, name in outcomes:
    message = re.sub(r"(?s).*?thread '.*? panicked at", "Panicked at", panics.get(name, ""), count=1)
    line = json.dumps({"group": program[1], "name": name, "status": STATUSES[status], "message": message[:600]})
    with open("/tmp/.workprint/stream", "w") as stream:
        stream.write(f"\x1ecargo\x1f{line}")
sys.exit(done.returncode)
