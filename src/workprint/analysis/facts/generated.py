"""Recognises what a code generator such as protoc wrote, which is nobody's work.

Anyone can put a generator's header on copied code, so the header alone proves nothing. The text must also have been
written to disk while a generator ran, and not have been seen in an AI's answer or on a page.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from workprint.analysis.replay.model import Replay, TakenText
from workprint.analysis.terminal import WRITE_DELAY_MS, Terminal
from workprint.analysis.timeline import Timeline
from workprint.languages.shell import Command, read_repeated_line
from workprint.languages.source import Excerpt

HEADER_CHARS = 1000
# An agent reports a command only with its next request, which may come this long after the command wrote a file.
MAX_AGENT_REPORT_DELAY_MS = 60_000

_HEADER = re.compile(r"do not (?:edit|modify)|@generated|auto-?generated|generated (?:by|code)", re.IGNORECASE)
_GENERATOR = re.compile(
    r"\b(?:protoc|buf generate|go generate|sqlc|thrift|flatc|capnp|antlr4?|bison|mockgen|prisma generate|gqlgen"
    r"|(?:openapi|swagger)-(?:generator|codegen|typescript)|(?:oapi|graphql|datamodel)-codegen)(?![\w.])"
)
# Programs that may run a generator, and the file that says whether they do.
_BUILD_FILES = {
    "make": "Makefile",
    "just": "justfile",
    "mvn": "pom.xml",
    "gradle": "build.gradle",
    "cargo": "build.rs",
    **dict.fromkeys(["npm", "pnpm", "yarn"], "package.json"),
}


def generated_insertions(timeline: Timeline, terminal: Terminal, replay: Replay) -> set[tuple[str, int]]:
    """The path and position of each arrival of generated text."""
    return {
        (taken_text.path, taken_text.position)
        for taken_text in replay.taken_texts
        if (taken_text.origin, taken_text.via, taken_text.source_position) == ("external", None, None)
        and any(_only_generates(line, replay) for line in _command_lines_at(timeline, terminal, taken_text.position))
        and _has_header(timeline, replay, taken_text)
    }


def _has_header(timeline: Timeline, replay: Replay, taken_text: TakenText) -> bool:
    file = replay.files.get(taken_text.path)
    text = (file.text if file else timeline.events[taken_text.position].payload.text) or ""
    start = Excerpt(taken_text.path, text[:HEADER_CHARS])
    return any(_HEADER.search(start.text, comment.start, comment.end) for comment in start.comments)


def _command_lines_at(timeline: Timeline, terminal: Terminal, position: int) -> Iterator[str]:
    """The terminal's command and the agent's that may have been running at this event."""
    if latest := next(terminal.running_at(position), None):
        yield latest.payload.command or ""
    reported = timeline.by_type.get("ai.tool_result", [])
    following = bisect_left(reported, position)
    for report in reported[max(following - 1, 0) : following + 1]:
        if -WRITE_DELAY_MS <= timeline.ms[report] - timeline.ms[position] <= MAX_AGENT_REPORT_DELAY_MS:
            yield timeline.events[report].payload.command or ""


def _only_generates(line: str, replay: Replay) -> bool:
    """Whether the line runs a generator, and nothing else that could have brought a file in."""
    read = read_repeated_line(line)
    others = [command for command in read.commands if not _generates(command, replay)]
    return len(others) < len(read.commands) and all(map(_writes_no_code, others))


def _writes_no_code(command: Command) -> bool:
    if command.redirects_output and command.kind != "test":
        return False
    program = command.invocation.program
    return command.kind in ("test", "lint") or program in ("cd", "mkdir", "rm", "ls", "export", "head", "tail", "touch")


def _generates(command: Command, replay: Replay) -> bool:
    program, arguments = command.invocation.program, command.invocation.arguments
    words = [word for word in arguments[:2] if word != "-m"] if command.kind == "interpreter" else [program, *arguments]
    if _GENERATOR.match(" ".join(words).removeprefix("grpc_tools.")):
        return True
    if any(word.startswith(("/", "~", "..")) for word in arguments):
        return False
    # Look for a generator in the build file or script that the command runs. If the record never shows that file, the
    # candidate did not change it, and it is assumed to run one.
    names = {_BUILD_FILES.get(program, program).lower(), *(word.rpartition("/")[2].lower() for word in words[:1])}
    return any(
        path in replay.unread_paths or _GENERATOR.search(replay.files[path].source.code(keep_literals=True))
        for path in (*replay.files, *replay.unread_paths)
        if path.rpartition("/")[2].lower() in names
    )
