"""The commands that exercised the candidate's code, and how each ended."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from msgspec import Struct

from workprint.analysis.replay.kinds import during_command
from workprint.analysis.timeline import Timeline
from workprint.contract.events import Payload

AGENTS = frozenset("claude codex aider gemini opencode cursor-agent goose copilot amp".split())
_RUN_KINDS = ("run", "test", "build", "debug", "compile")
_NO_OPS = frozenset(
    """
    : [ test true false exit echo printf cat type less more head tail ls dir pwd cd clear cls sleep date whoami which
    where history export set source . activate mkdir rm cp mv touch grep rg find wc diff chmod git pip pip3 curl wget
    vi vim nano code black isort prettier
    """.split()
)
_WRAPPERS = frozenset("sudo time env exec npx uv poetry pipenv run timeout".split())
_INTERPRETER = re.compile(r"(python|py|pypy|node|deno|bun|tsx|ts-node|ruby|php|perl|java|bash|sh|pwsh|rscript)[\d.]*")
_TEST_RUNNERS = frozenset("pytest py.test unittest doctest tox nox jest vitest mocha rspec phpunit ctest".split())
_ONLY_ASKS = frozenset("--version -V --help -h --collect-only --co --fixtures install add init".split())
_SCRIPT = re.compile(r"[^-].*\.(py|[cm]?[jt]sx?|rb|php|pl|java|sh|ps1|r)", re.IGNORECASE)
_GENERATOR = re.compile(
    r"(npm|pnpm|yarn|bun|deno|cargo|dotnet|uv|poetry|go mod|gradle|mvn|rails|ng|django-admin|python3? manage\.py) "
    r"(create|init|new|generate|archetype|start(project|app)|makemigrations)|npx create-"
)
_INLINE = re.compile(r"\s-[ce]\s")
_QUOTED = r""""[^"]*+"?|'[^']*+'?"""
_SEGMENT = re.compile(rf"""((?:{_QUOTED}|[^;|&\n"'])++)([;|&\s]*)""")
_HEREDOC = re.compile(r"""(<<-? ?['"]?(\w++)['"]?[^\n]*+)\n.*?(?:^\t*\2$|\Z)""", re.DOTALL | re.MULTILINE)
_WORD = re.compile(rf"""{_QUOTED}|[^\s"']+""")
_NOTHING_RAN = re.compile(r"no tests ran|\bRan 0 tests|collected 0 items(?! /)|No tests found|No module named '?pytest")
_COLOUR = re.compile(r"\x1b\[[\d;]*m|\r")
# How the common test runners sum up.
_TESTS_FAILED = re.compile(
    r"[1-9]0* (?:failed|failing|failures?|errors? in \d)|(?:Failures|Failed|Errors): +[1-9]|= (?:FAILURES|ERRORS) ="
    r"|^(?:--- )?FAIL(?:ED)?\b|^\W fail [1-9]",
    re.MULTILINE,
)
_TESTS_PASSED = re.compile(
    r"[1-9]0* (?:passed|passing)|\b0 failures|(?:Failures|Failed): +0|^(?:OK(?: \(.*)?|PASS|ok +\t.*|\W fail 0)$",
    re.MULTILINE,
)
# A traceback that a program logged and went on from is not the last that it printed. `echo $?` may follow.
_CRASHED = re.compile(r"Traceback \(most recent call last\):\n(?: .*\n)++.+(?:\n.{0,12}\d)?\s*\Z")
# The command was not found or not executable, or someone stopped it: none says anything about the code.
_NEVER_STARTED = (126, 127, 9009)
_INTERRUPTED = (130, 143, -2, -15, 0xC000013A)
# A command says what it runs at its start, and a report ends with its verdict.
_READ_CHARS = 2000


class Run(Struct, gc=False):
    # Where it started, and where its outcome was reported.
    position: int
    end: int
    command: str
    is_test: bool
    # None where the outcome is not known.
    passed: bool | None
    output: str
    by_agent: bool
    # The exit code of 0 was another command's, as in `pytest | head`, and the output gives no verdict.
    inconclusive: bool = False

    @property
    def counts_as_passed(self) -> bool:
        """For scores, so that a pipe costs nothing. What a reviewer is told of a run goes by `passed`."""
        return bool(self.passed) or self.inconclusive


class _Workspace:
    """Which names on a command line lead to code that the session wrote."""

    def __init__(self, texts: Mapping[str, str | None], changed: set[str]) -> None:
        self.modules = {PurePosixPath(path).stem.lower() for path in changed}
        self.modules |= {folder.lower() for path in changed for folder in PurePosixPath(path).parent.parts}
        self._texts = {PurePosixPath(path).name.lower(): text for path, text in texts.items()}
        self._reaches: dict[str, bool] = {}

    def is_named_in(self, text: str) -> bool:
        return not self.modules.isdisjoint(re.findall(r"[\w-]+", text.lower()))

    def is_reached_by(self, script: str) -> bool:
        """A script that we never saw gets the benefit of the doubt."""
        if script not in self._reaches:
            text = self._texts.get(script)
            self._reaches[script] = (
                text is None or self.is_named_in(script) or self.is_named_in(text) or "import" in text
            )
        return self._reaches[script]


def find_runs(timeline: Timeline, texts: Mapping[str, str | None], changed: set[str]) -> list[Run]:
    workspace = _Workspace(texts, changed)
    runs = []
    for position, end, payload in tasks(timeline):
        output = payload.output or ""
        kinds = {_kind(words, payload.task_type, workspace) for words in _commands(payload.command)}
        if not payload.command and payload.task_type in _RUN_KINDS:
            kinds = {payload.task_type}
        if kinds <= {None} or payload.exit_code in _NEVER_STARTED or _NOTHING_RAN.search(output[-_READ_CHARS:]):
            continue
        passed = None if payload.exit_code is None or payload.exit_code in _INTERRUPTED else payload.exit_code == 0
        by_agent = timeline.events[end].event_type == "ai.tool_result"
        run = Run(position, end, payload.command or "", "test" in kinds, passed, output, by_agent)
        if passed and not _owns_exit_code(run, workspace):
            run.passed = _verdict(run)
            run.inconclusive = run.passed is None
        runs.append(run)
    return sorted(runs, key=lambda run: run.position)


def _owns_exit_code(run: Run, workspace: _Workspace) -> bool:
    """A shell reports its last command's code, so only `&&` may follow a run whose failure is to show."""
    parts = list(_parts(_HEREDOC.sub(r"\1", run.command[:_READ_CHARS].replace("\\\n", " "))))
    wanted = "test" if run.is_test else "run"
    known = (at for at, (words, _) in enumerate(parts) if _kind(words, None, workspace) == wanted)
    # Where only the recorder knew it for a run, it is taken to head the last pipeline that does anything.
    heads = [
        at
        for at, (words, _) in enumerate(parts)
        if words[0] not in _NO_OPS and (not at or parts[at - 1][1] not in ("|", "|&"))
    ]
    joints = [joint for _, joint in parts[next(known, max(heads, default=len(parts))) :]]
    return set(joints[:-1]) <= {"&&"} and joints[-1:] != ["&"]


def _verdict(run: Run) -> bool | None:
    """What the output alone shows. A program's own words, such as "2 failed", may be its right answer."""
    report = _COLOUR.sub("", run.output[-_READ_CHARS:])
    if run.is_test and (failures := list(_TESTS_FAILED.finditer(report))):
        # Before a summary of passes, it may be what a test printed, or one suite's failure before another's success.
        return None if _TESTS_PASSED.search(report[failures[-1].end() :].partition("\n")[2]) else False
    if run.is_test and _TESTS_PASSED.search(report):
        return True
    return False if _CRASHED.search(report) else None


def is_scaffolding(timeline: Timeline, position: int) -> bool:
    """Whether a project generator, such as `npm create` or `cargo new`, was running at this event."""
    started = timeline.by_type.get("ide.task.started", [])
    before = bisect_left(started, position)
    if not before or not during_command(timeline, position):
        return False
    return bool(_GENERATOR.match((timeline.events[started[before - 1]].payload.command or "")[:_READ_CHARS]))


def programs(command: str | None) -> list[str]:
    """The program that each part of a command line starts."""
    return [words[0] for words in _commands(command)]


def tasks(timeline: Timeline) -> Iterator[tuple[int, int, Payload]]:
    """Pairs each end with the latest start of the same command. Either may be absent."""
    waiting: list[int] = []
    for position in timeline.of("ide.task.started", "ide.task.ended", "ai.tool_result"):
        event = timeline.events[position]
        ended = event.payload
        if event.event_type == "ide.task.started":
            waiting.append(position)
            continue
        # Only a few terminals run at once, so an older start has lost its end.
        recent = waiting[:-9:-1] if event.event_type == "ide.task.ended" else []
        start = next((at for at in recent if ended.command in (None, timeline.events[at].payload.command)), None)
        if start is None:
            yield position, position, ended
            continue
        del waiting[len(waiting) - 1 - recent.index(start)]
        began = timeline.events[start].payload
        task_type = ended.task_type or began.task_type
        yield (
            start,
            position,
            Payload(command=began.command, task_type=task_type, exit_code=ended.exit_code, output=ended.output),
        )
    for position in waiting:
        yield position, position, timeline.events[position].payload


def _commands(command: str | None) -> Iterator[list[str]]:
    return (words for words, _ in _parts(command or ""))


def _parts(command: str) -> Iterator[tuple[list[str], str]]:
    """The words of each simple command, the first being the bare name of its program, and the operator after it."""
    for segment, joint in _SEGMENT.findall(command[:_READ_CHARS].replace(">&", ">").replace("&>", ">")):
        words = [word.strip("\"'") for word in _WORD.findall(segment)]
        while words and (words[0] in _WRAPPERS or "=" in words[0] or words[0].isdigit()):
            del words[0]
        if words:
            yield [_base_name(words[0]).removesuffix(".exe").removesuffix(".cmd"), *words[1:]], joint.strip()


def _base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].lower()


def _kind(words: list[str], claimed: str | None, workspace: _Workspace) -> str | None:
    """ "test" or "run" if the command exercises the code, whatever the recorder took it for."""
    program, arguments = words[0], words[1:]
    if program in _NO_OPS or program in AGENTS:
        return None
    script = next((_base_name(word) for word in words if _SCRIPT.fullmatch(word)), None)
    is_test = claimed == "test" or not _TEST_RUNNERS.isdisjoint(words[:3]) or arguments[:1] == ["test"]
    kind = "test" if is_test or (script or "").startswith("test") else "run"
    line = " ".join(words)
    if _INTERPRETER.fullmatch(program) and _TEST_RUNNERS.isdisjoint(arguments[:2]):
        if _INLINE.search(line):
            return kind if workspace.is_named_in(" ".join(arguments[1:])) else None
        if script:
            return kind if workspace.is_reached_by(script) else None
        return kind if "--test" in arguments or arguments[:1] == ["test"] or workspace.is_named_in(line) else None
    if not _ONLY_ASKS.isdisjoint(arguments):
        return None
    return kind if is_test or claimed in _RUN_KINDS or workspace.is_named_in(program) else None
