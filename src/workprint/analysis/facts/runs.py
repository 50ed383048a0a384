"""The commands that exercised the candidate's code, how each ended, and where runs may have gone unseen."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath
from typing import Literal

from msgspec import Struct

from workprint.analysis.facts.saves import Saves
from workprint.analysis.terminal import Execution, Terminal
from workprint.analysis.timeline import Timeline
from workprint.languages.reports import Outcome, Report, read_report
from workprint.languages.shell import Command

# What a command does with the candidate's code. None: nothing.
Effect = Literal["test", "run", "unknown"] | None

UNOBSERVED_TERMINAL = "a terminal was used whose commands could not be recorded"
UNKNOWN_COMMAND = "a command that Workprint does not know may have run it"
UNREAD_WATCHER = "a command that may have rerun it at each save left no result"

# Task types by which a recorder says that code ran. They are trusted only for unknown programs, such as a debugger.
_CLAIMED_RUNS = ("run", "build", "debug", "compile")
_SCRIPT = re.compile(r"[^-].*\.(py|[cm]?[jt]sx?|rb|php|pl|java|sh|ps1|r)", re.IGNORECASE)
_INLINE_OPTIONS = frozenset({"-c", "-e", "-p", "--eval", "--print", "-"})
_PASSED: dict[Outcome, bool] = {"passed": True, "failed": False}


class Run(Struct, gc=False):
    # Indexes into the timeline: its start, and the event cited for it (its end, or the save that set a watcher off).
    position: int
    end_position: int
    command: str
    is_test: bool
    # None where the outcome is not known.
    passed: bool | None
    output: str
    by_agent: bool
    # The exit code was another command's, as in `pytest | head`, and the output gives no verdict.
    inconclusive: bool = False

    @property
    def counts_as_passed(self) -> bool:
        """For scoring, an inconclusive run counts as passed. Text shown to a reviewer must use `passed` instead."""
        return bool(self.passed) or self.inconclusive


class UnseenRuns(Struct):
    """A period in which the candidate may have run the code in a way that the record does not show."""

    # Indexes into the timeline: the end of the period, and the event that is cited for it.
    until_position: int
    position: int
    # Worded to fit into a sentence for the reviewer.
    cause: str


class RunLog(Struct):
    runs: list[Run]
    # Of the periods in which runs may have gone unseen, the one that ends last.
    unseen: UnseenRuns | None


class _WrittenCode:
    """Which names on a command line lead to code that the session wrote."""

    def __init__(self, texts: Mapping[str, str | None], changed: set[str]) -> None:
        self._modules = {PurePosixPath(path).stem.lower() for path in changed}
        self._modules |= {folder.lower() for path in changed for folder in PurePosixPath(path).parent.parts}
        self._texts = {PurePosixPath(path).name.lower(): text for path, text in texts.items()}
        self._reaches: dict[str, bool] = {}

    def is_named_in(self, text: str) -> bool:
        return not self._modules.isdisjoint(re.findall(r"[\w-]+", text.lower()))

    def is_reached_by(self, script: str) -> bool:
        """Whether running this script may run code that the session wrote. One whose text is unknown is assumed to."""
        name = script.replace("\\", "/").rpartition("/")[2].lower()
        if name not in self._reaches:
            text = self._texts.get(name)
            self._reaches[name] = text is None or self.is_named_in(name) or self.is_named_in(text) or "import" in text
        return self._reaches[name]


class _RunFinder:
    def __init__(self, terminal: Terminal, saves: Saves, code: _WrittenCode) -> None:
        self.runs: list[Run] = []
        self.unseen: list[UnseenRuns] = []
        self._terminal = terminal
        self._saves = saves
        self._code = code
        self._last_own_run = -1
        self._effects: dict[tuple[str | None, str | None], list[Effect]] = {}

    def add(self, execution: Execution) -> None:
        payload, commands = execution.payload, execution.line.commands
        if (key := (payload.command, payload.task_type)) not in self._effects:
            # If the line has a known test runner, ignore the recorder's task type, lest it be applied to the other
            # commands.
            claimed = None if "test" in execution.line.kinds else payload.task_type
            found = [self._effect(command, claimed) for command in commands]
            self._effects[key] = found if payload.command else [_claimed_effect(payload.task_type)]
        effects = self._effects[key]
        effect = next((each for each in ("test", "run", "unknown") if each in effects), None)
        if effect is None:
            return
        index, exit_code = effects.index(effect), payload.exit_code
        invocation = commands[index].invocation if commands else None
        owns_exit_code = not commands or exit_code is None or execution.line.exit_code_is_from(index, exit_code)
        report = read_report(
            payload.output or "",
            exit_code,
            owns_exit_code=owns_exit_code,
            is_test=effect == "test",
            watches=bool(invocation and invocation.watches),
        )
        if report.outcome in ("not_started", "no_tests"):
            return
        if effect == "unknown" and not report.is_test:
            # On code that has not changed since it last ran, another run would show nothing new.
            if self._saves.changes_between(self._last_own_run, execution.start):
                self._note_unseen(execution, execution.end, UNKNOWN_COMMAND)
            return

        is_test, passed = effect == "test" or report.is_test, _PASSED.get(report.outcome)
        run = Run(
            execution.start,
            execution.end,
            payload.command or "",
            is_test,
            passed,
            payload.output or "",
            execution.by_agent,
        )
        if report.watched is None:
            is_exit_code_hidden = not owns_exit_code and (exit_code == 0 or commands[index].operator == "|")
            run.inconclusive = is_exit_code_hidden and report.outcome == "unknown"
        last = self._terminal.last_position(execution) if invocation and invocation.may_watch else execution.end
        saves = self._saves.changes_between(execution.start, last)
        self.runs += [run] if report.watched is None else _reruns(run, saves, report)
        if passed is None and (report.watched is not None or (saves and invocation and invocation.may_watch)):
            self._note_unseen(execution, last, UNREAD_WATCHER)
        if not execution.by_agent:
            self._last_own_run = max(self._last_own_run, self.runs[-1].position)

    def _note_unseen(self, execution: Execution, until: int, cause: str) -> None:
        if not execution.by_agent:
            self.unseen.append(UnseenRuns(until, execution.start, cause))

    def _effect(self, command: Command, claimed: str | None) -> Effect:
        invocation = command.invocation
        exercised: Effect = "test" if claimed == "test" else "run"
        match command.kind:
            case "test":
                return "test"
            case "run" | "build":
                return exercised
            case "unknown" if self._code.is_named_in(invocation.program):
                return exercised
            case "unknown":
                # With no name, it is a part of the line that could not be read.
                return _claimed_effect(claimed) if invocation.program else "unknown"
            case "interpreter":
                arguments = invocation.arguments
                script = next(filter(_SCRIPT.fullmatch, arguments), None)
                before_script = arguments[: arguments.index(script)] if script else arguments
                if script and _INLINE_OPTIONS.isdisjoint(before_script):
                    return exercised if self._code.is_reached_by(script) else None
                if self._code.is_named_in(" ".join((*arguments, command.heredoc))):
                    return exercised
                # Inline code is fully visible and named none of the session's code. A module or a REPL might run
                # anything.
                return None if command.heredoc or not _INLINE_OPTIONS.isdisjoint(arguments) else "unknown"
        return None


def _claimed_effect(claimed: str | None) -> Effect:
    return "test" if claimed == "test" else "run" if claimed in _CLAIMED_RUNS else "unknown"


def _reruns(whole: Run, saves: list[int], report: Report) -> Iterator[Run]:
    """Splits a command in watch mode into one run at its start and one after each save.

    A watcher clears the screen, so often only the last run's outcome is known.
    """
    starts = [(whole.position, whole.position), *((save + 1, save) for save in saves)]
    outcomes: list[Outcome] = list(report.watched or ())
    if len(outcomes) != len(starts):
        outcomes = ["unknown" for _ in starts]
    for (position, event), outcome in zip(starts[:-1], outcomes, strict=False):
        yield Run(position, event, whole.command, whole.is_test, _PASSED.get(outcome), "", whole.by_agent)
    position, event = starts[-1]
    yield Run(
        position,
        max(event, whole.end_position),
        whole.command,
        whole.is_test,
        whole.passed,
        whole.output,
        whole.by_agent,
    )


def find_runs(
    timeline: Timeline, terminal: Terminal, saves: Saves, texts: Mapping[str, str | None], changed: set[str]
) -> RunLog:
    """Finds the runs. `texts` has the final source files, and `changed` the paths that the session changed."""
    finder = _RunFinder(terminal, saves, _WrittenCode(texts, changed))
    for execution in terminal.executions:
        finder.add(execution)
    # Such a terminal is reported once, and may be used until the end.
    unobserved = [
        UnseenRuns(len(timeline.events), at, UNOBSERVED_TERMINAL) for at in timeline.of("ide.terminal.unobserved")
    ]
    unseen = max([*unobserved, *finder.unseen], key=lambda each: each.until_position, default=None)
    return RunLog(sorted(finder.runs, key=lambda run: run.position), unseen)
