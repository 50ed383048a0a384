"""What the controller's page is told, and what it asks for."""

from markdown_it import MarkdownIt
from msgspec import Struct

from workprint.contract.events import Source
from workprint.contract.manifests import Manifest
from workprint.contract.results import Archetype, Verdict
from workprint.recorder.recording import Readiness

_STREAM_NAMES: dict[Source, str] = {"desktop": "desktop", "ide": "editor", "browser": "managed browser"}

# A task's author writes text: any HTML in it stays text, and no image is fetched.
_markdown = MarkdownIt("js-default").disable("image")


class Choice(Struct):
    """One manifest that can be started."""

    id: str
    name: str
    recorded: list[str]


class Offer(Struct):
    """What the page shows before a session."""

    choices: list[Choice]
    chosen: str
    folder: str
    # An invitation names its candidate, brings its own files and needs consent.
    invited: bool = False
    terms: list[str] = []
    warning: str | None = None


class Start(Struct):
    manifest_id: str
    folder: str
    candidate: str = ""
    consent: bool = False


class Part(Struct):
    name: str
    readiness: Readiness


class Live(Struct):
    id: str
    name: str
    folder: str
    task_html: str
    recorded: list[str]
    parts: list[Part]
    missing: str | None
    seconds_left: float | None


class Score(Struct):
    verdict: Verdict
    haci: float | None
    haci_reason: str | None
    archetype: Archetype
    facts: list[str]
    url: str


class Ended(Struct):
    id: str
    abandoned: bool
    done: bool = False
    score: Score | None = None
    note: str | None = None
    failure: str | None = None


class View(Struct):
    """`phase` is idle, launching, awaiting_SOURCE_stream, ready_to_score, interrupted, ending or ended."""

    phase: str
    invited: bool
    live: Live | None = None
    ended: Ended | None = None
    # Why events are waiting on this machine.
    outage: str | None = None


def task_html(manifest: Manifest) -> str:
    return str(_markdown.render(manifest.task_prompt))


def missing_in_words(missing: list[Source]) -> str | None:
    names = " or the ".join(f"{_STREAM_NAMES[source]} (the {source} stream)" for source in missing)
    return f"Nothing has come from the {names} yet." if missing else None


def what_is_recorded(streams: list[Source], screenshots: bool) -> list[str]:
    lines = [
        "The files in the session’s folder, and each edit, copy and paste that you make in them.",
        "Commands that you run in the editor’s terminal, and the output of runs, tests and builds.",
        "What you ask AI Assist or a coding agent in the editor, and its answers.",
        "The name of the program in front, and when you are idle or the computer sleeps.",
    ]
    if "browser" in streams:
        lines.append("In the session’s own browser: pages, searches, copied text, and chats with AI sites.")
    if screenshots:
        lines.append("Screenshots of the session’s editor and browser windows.")
    return lines
