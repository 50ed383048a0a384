"""Runs a whole session with the browser's worker stopped, the editor reloaded and the server killed at random."""

import hashlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from tests.support.full_session import full_workstation
from tests.support.server import serving
from tests.support.sites import CHAT_LAYOUTS, SNIPPET

LINES = 4
PAGES = 4


@dataclass
class Outcome:
    events: int = 0
    worker_stops: int = 0
    reloads: int = 0
    restarts: int = 0
    faults: list[str] = field(default_factory=list)

    def expect(self, what, found, wanted):
        if found != wanted:
            self.faults.append(f"{what}: {found!r}, not {wanted!r}")


def keep_killing_the_server(server, choose, done, outcome):
    while not done.wait(choose.uniform(0, 5)) or not outcome.restarts:
        server.kill()
        done.wait(choose.uniform(0, 2))
        server.start()
        outcome.restarts += 1


class Candidate:
    """Keeps its own account of what it did."""

    def __init__(self, workstation, outcome):
        self.workstation, self.outcome = workstation, outcome
        self.lines, self.pages, self.prompts = [], [], []
        self.typed_since_reload = False

    def types(self):
        self.lines.append(f"value{len(self.lines)} = {len(self.lines) * 111}")
        editor = self.workstation.to_editor()
        if not self.typed_since_reload:
            editor.open("main.py")
        self.typed_since_reload = True
        editor.type(self.lines[-1] + "\n")
        editor.shows(self.lines[-1])

    def reloads(self):
        self.workstation.to_editor().save()
        self.workstation.editor.reload()
        self.typed_since_reload = False
        self.outcome.reloads += 1

    def reads(self):
        self.pages.append(f"https://docs.python.org/{len(self.pages)}")
        surfer = self.workstation.to_browser()
        surfer.page.goto(self.pages[-1])
        surfer.copies("#code")

    def asks(self):
        host = list(CHAT_LAYOUTS)[len(self.prompts)]
        self.prompts.append(f"How does {host} count words?")
        surfer = self.workstation.to_browser()
        surfer.page.goto(f"https://{host}/")
        surfer.asks(self.prompts[-1])


def disturbed_session(playwright, sites, folder, seed):
    choose, outcome, done = random.Random(seed), Outcome(), threading.Event()
    with serving(folder) as server, full_workstation(playwright, server, sites, folder) as workstation:
        candidate = Candidate(workstation.start({"main.py": ""}).open_editor_and_browser(), outcome)
        steps = [candidate.reloads, *[candidate.types] * LINES, *[candidate.reads] * PAGES, *[candidate.asks] * 3]
        choose.shuffle(steps)
        with (
            ThreadPoolExecutor() as pool,
            workstation.surfer.worker_stopped_at_random(random.Random(seed), 0.8) as stops,
        ):
            killing = pool.submit(keep_killing_the_server, server, choose, done, outcome)
            try:
                for step in steps:
                    step()
            finally:
                done.set()
        killing.result()
        outcome.worker_stops = len(stops)
        result = workstation.controller.end()
        check(outcome, candidate, result, workstation.controller.events())
    return outcome


def check(outcome, candidate, result, events):
    def values(event_type, key):
        return [each["payload"][key] for each in events if each["event_type"] == event_type]

    events.sort(key=lambda event: (event["timestamp_utc"], event["sequence_no"]))
    outcome.events = len(events)
    outcome.expect("flags", result["integrity"]["flags"], [])
    for stream in {event["stream_id"] for event in events}:
        numbers = sorted(event["sequence_no"] for event in events if event["stream_id"] == stream)
        outcome.expect(f"numbers of stream {stream}", numbers, list(range(len(numbers))))
    pages = [url for url in values("browser.navigation", "url") if "docs.python.org" in url]
    outcome.expect("pages", pages, candidate.pages)
    outcome.expect("chat pages", len(values("browser.navigation", "url")) - len(pages), 2 * len(candidate.prompts))
    outcome.expect("copies", values("browser.clipboard.copy", "url"), candidate.pages)
    outcome.expect("prompts", values("browser.ai.prompt", "prompt_text"), candidate.prompts)
    answers = [SNIPPET in text for text in values("browser.ai.response", "response_text")]
    outcome.expect("whole answers", answers, [True] * len(candidate.prompts))

    # Judged by the keys and not by the file: after a reload VS Code sometimes restores an older text of its own accord.
    edits = [each["payload"] for each in events if each["event_type"] == "ide.document.changed"]
    keys = [change["text"] for edit in edits if edit["change_source"] == "typing" for change in edit["changes"]]
    outcome.expect("keys", "".join(keys), "".join(line + "\n" for line in candidate.lines))
    saved, file = (candidate.workstation.workspace / "main.py").read_bytes(), result["files"]["main.py"]
    outcome.expect("replay", (file["replay"], file["sha256"]), ("exact", hashlib.sha256(saved).hexdigest()))
    if candidate.typed_since_reload:
        outcome.expect("the last line, which was never saved", saved.decode().splitlines()[-1:], candidate.lines[-1:])
    outcome.expect("typed characters", file["chars_by_origin"]["typed"], len(saved))
