"""The data that the controller's page receives and sends, and the text that it shows about a session."""

import re
import shutil
import sys

from markdown_it import MarkdownIt
from msgspec import Struct

from workprint.contract.events import Source
from workprint.contract.invitations import NoticeSection
from workprint.contract.manifests import Manifest
from workprint.contract.results import Archetype, Verdict
from workprint.recorder.recording import Readiness

_STREAM_NAMES: dict[Source, str] = {"desktop": "desktop", "ide": "editor", "browser": "managed browser"}
_PYTHON3_COMMAND = re.compile(r"(?<![\w/.-])python3(?= +(?:-\w|\S+\.py\b))")

# A task's author writes text: any HTML in it stays text, and no image is fetched.
_markdown = MarkdownIt("js-default").disable("image")


class Choice(Struct):
    """One manifest that can be started."""

    id: str
    name: str
    notice: list[NoticeSection]


class Offer(Struct):
    """What the page shows before a session."""

    choices: list[Choice]
    chosen: str
    folder: str
    # An invitation names its candidate, brings its own files and needs consent.
    invited: bool = False
    terms: list[str] = []
    can_practise: bool = False
    warning: str | None = None


class Start(Struct):
    manifest_id: str
    folder: str
    candidate: str = ""
    consent: bool = False
    practice: bool = False


class RecorderView(Struct):
    name: str
    readiness: Readiness


class Live(Struct):
    id: str
    name: str
    folder: str
    task_html: str
    notice: list[NoticeSection]
    parts: list[RecorderView]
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
    practice: bool
    done: bool = False
    score: Score | None = None
    note: str | None = None
    failure: str | None = None
    # Another browser or machine took the session over, so it has not ended there.
    replaced: bool = False


class ControllerView(Struct):
    """`phase` is idle, launching, awaiting_SOURCE_stream, ready_to_score, interrupted, ending or ended.

    ready_to_score is the normal phase while the candidate works: every required stream has sent events.
    """

    phase: str
    invited: bool
    live: Live | None = None
    ended: Ended | None = None
    # Why events are waiting on this machine.
    outage: str | None = None


def task_html(manifest: Manifest, test_command: str | None, platform: str = sys.platform) -> str:
    tests = f"\n\nTo run the tests:\n\n    {test_command}" if test_command else ""
    text = manifest.task_prompt + tests
    if platform == "win32":
        # There `python3` usually opens the Microsoft Store, even where Python is installed.
        text = _PYTHON3_COMMAND.sub("py" if shutil.which("py") else "python", text)
    return str(_markdown.render(text))


def missing_in_words(missing: list[Source], invited: bool = False) -> str | None:
    """A sentence naming the streams that sent nothing. Their internal names are added only for an operator."""
    names = " or the ".join(_STREAM_NAMES[one] + ("" if invited else f" (the {one} stream)") for one in missing)
    return f"Nothing has come from the {names} yet." if missing else None


def notice_for(manifest: Manifest) -> list[NoticeSection]:
    recorded = [
        "The files in the session’s folder, unsaved tabs, notebook cells, and each edit, copy and paste in them.",
        "Commands that you run in the editor’s terminal, and the output of runs, tests and builds.",
        "What you ask AI Assist or a coding agent in the editor, its answers, and which AI extensions are on.",
        "The name of the program in front, and when you are idle or the computer sleeps.",
    ]
    if "browser" in manifest.required_streams:
        recorded.append("In the session’s own browser: pages, searches, copied text, and chats with AI sites.")
    if manifest.evidence_settings.screenshots_enabled:
        recorded.append(
            "Every 10 seconds, a picture of the session’s own editor or browser window, when it is in front. "
            "Never anything else on your screen."
        )
    left_out = [
        "What you type, read or copy in other programs, or their window titles.",
        "Files outside the folder, and .env and other ignored files in it.",
        "Your everyday browser, your camera and your microphone.",
        "Anything before you start, or after you end.",
    ]
    return [NoticeSection("What is recorded", recorded), NoticeSection("What is not", left_out)]
