"""Runs every timing, one after another: python -m benchmarks [--peer-url URL] [--long]

Options other than --long go to benchmarks.peer. Run it on a machine that is doing nothing else.
"""

import subprocess
import sys

from benchmarks.inputs import DATA

TIMINGS = ["interfaces", "growth", "scoring", "intents", "gateway", "keystroke", "hiring", "capture"]
ON_PUBLIC_DATA = [f"replay --data {DATA}", "pages"]
# Each of these takes ten minutes or more.
LONG = ["assist", "capture --seconds 600", "load", "kills", "disturbed_sessions --runs 20"]

if __name__ == "__main__":
    peer = ["peer", *(word for word in sys.argv[1:] if word != "--long")]
    chosen = [*TIMINGS, *ON_PUBLIC_DATA * DATA.is_dir(), *LONG * ("--long" in sys.argv)]
    failed = []
    for name, *options in [peer, *(each.split(maxsplit=2) for each in chosen)]:
        print(f"\n## {name}\n", flush=True)
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options]).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
