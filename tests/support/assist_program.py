"""An assistant program for tests. It keeps all that it is given in a file, and misbehaves at the numbered requests.

python assist_program.py log=FILE [NUMBER=crash|hang|babble|flood ...]
"""

import json
import os
import sys
import time
from pathlib import Path

log, *faults = sys.argv[1:]
started_at = time.time()
for line in sys.stdin:
    with Path(log.removeprefix("log=")).open("a+") as file:
        given = {
            "request": json.loads(line),
            "arguments": sys.argv,
            "environment": dict(os.environ),
            "started_at": started_at,
        }
        file.write(json.dumps(given) + "\n")
        file.seek(0)
        fault = dict(each.split("=") for each in faults).get(str(len(file.readlines())))
    if fault == "crash":
        sys.exit("out of memory")
    if fault == "hang":
        time.sleep(600)
    if fault == "babble":
        print("Loading the model...", flush=True)
    while fault == "flood":
        print(json.dumps({"text": "word " * 1000}), flush=True)
    print(json.dumps({"text": "state: Amber\naction: click North", "done": True}), flush=True)
