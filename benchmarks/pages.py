"""Times the reviewer's pages in Chromium: the largest public trace, a usual session, and a long queue.

python -m benchmarks.pages [--data ../shared/data] [--loads 5] [--seeks 100] [--sessions 1000 10000]
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.inputs import median_seconds
from tests.support.pages import add_copies, add_largest_trace, compare_with_server, signed_in
from tests.support.parts import QUIET_CHROMIUM, program
from tests.support.server import serving

# Usable: the replay has started, and a frame with the code in it has been drawn.
NOTE_WHEN_USABLE = """new MutationObserver((_, watching) => {
  if (!document.querySelector("#files button")) return;
  watching.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.usableAt = performance.now())));
}).observe(document, { childList: true, subtree: true })"""


def time_session(chromium, server, label, session_id, options):
    loads = []
    for _ in range(options.loads):
        # A new profile each time, so that the replay's scripts are not cached.
        with signed_in(chromium, server) as page:
            page.add_init_script(NOTE_WHEN_USABLE)
            page.goto(f"/sessions/{session_id}")
            loads.append(page.evaluate("new Promise((done) => setInterval(() => window.usableAt && done(usableAt)))"))
    with signed_in(chromium, server) as page:
        page.goto(f"/sessions/{session_id}")
        seeks = compare_with_server(page, server, session_id, options.seeks, seed=options.seed)
        path = page.locator("#files button").first.inner_text()
    asked = f"/sessions/{session_id}/line?file={path}&number=1&ms={2**50}"
    line = median_seconds(lambda: server.admin.get(asked).raise_for_status())
    print(f"{label}: usable in {statistics.median(loads):.0f} ms (median of {len(loads)}, worst {max(loads):.0f})")
    print(f"  seek: median {statistics.median(seeks):.0f} ms, worst {max(seeks):.0f} ms; {len(seeks)} texts all equal")
    print(f"  a clicked line: {line * 1000:.0f} ms")


def time_queue(server, sample, sizes):
    added = 0
    for size in sorted(sizes):
        add_copies(server, sample, [f"Candidate {number}" for number in range(added, size)])
        added = size
        print(f"{size:,} sessions:")
        for address in ("/sessions", "/sessions?order=highest&search=date+7&page=2", "/admin", "/sessions.csv"):
            seconds = median_seconds(lambda address=address: server.admin.get(address).raise_for_status())
            print(f"  {address}: {seconds * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--loads", type=int, default=5)
    parser.add_argument("--seeks", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sessions", type=int, nargs="*", default=[1000, 10_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server, sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=program("chromium"), args=QUIET_CHROMIUM)
        sample = server.admin.post("/api/demo/replay-fixture").raise_for_status().json()["session"]["id"]
        time_session(chromium, server, "the built-in sample", sample, options)
        time_session(chromium, server, "the largest trace", add_largest_trace(server, options.data), options)
        chromium.close()
        time_queue(server, sample, options.sessions)


if __name__ == "__main__":
    main()
