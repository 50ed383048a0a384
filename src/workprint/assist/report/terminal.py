"""Tables and progress bars for a terminal."""

import signal
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table

from workprint.assist.configuration import LATENCIES, MODES, RATES
from workprint.assist.journal import RunJournal
from workprint.assist.measuring import measure
from workprint.assist.report import tables
from workprint.assist.report.figures import AssistantReport
from workprint.assist.thresholds import Thresholds, changed, validate_thresholds
from workprint.contract.errors import BadInput
from workprint.contract.settings import load_settings


def _console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def print_table(found: tables.Table) -> None:
    table = Table(*found.headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in found.rows:
        table.add_row(*row)
    _console().print(f"\n{found.title}", style="bold")
    _console().print(table)


def print_report(report: AssistantReport) -> None:
    console = _console()
    console.print(report.headline, style="bold")
    console.print(f"{report.assistant} on {report.system}", soft_wrap=True)
    print_table(tables.measurements(report))
    if report.verdict:
        print_table(tables.checks(report.verdict))
    console.print()
    for caution in report.cautions:
        console.print(caution, soft_wrap=True)


def ask_reviewer(thresholds: Thresholds, timeout_ms: int) -> tuple[Thresholds, str]:
    """Prompts for changes to the thresholds until the reviewer types their name. Returns the thresholds and name."""
    while True:
        try:
            line = input("\nType a change, such as periodic.action=900, or your name to approve: ")
        except EOFError:
            line = ""
        if not line.strip():
            raise BadInput("Nothing was approved. To approve from a script, give --reviewer NAME.")
        if "=" not in line and not any(measure in line for measure in (*LATENCIES, *RATES)):
            return thresholds, line
        try:
            validate_thresholds(proposed := changed(thresholds, line), timeout_ms)
        except BadInput as problem:
            _console(stderr=True).print(str(problem))
        else:
            thresholds = proposed
            print_table(tables.limits(thresholds))


def measure_with_progress(journal: RunJournal, can_still_pass: Callable[[RunJournal], bool]) -> None:
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    console = _console(stderr=True)
    # Drawn between scenarios only, so that drawing never competes with one that is being timed.
    with (
        Progress(
            *columns, console=console, auto_refresh=False, transient=True, disable=not console.is_terminal
        ) as progress,
        _interruption(console) as stop,
    ):
        starting = progress.add_task("warming up", total=1)
        bars = {mode: progress.add_task(mode, total=journal.plan.samples, visible=False) for mode in MODES}

        def should_continue(journal: RunJournal) -> bool:
            progress.update(starting, visible=False)
            done = Counter(sample.mode for sample in journal.samples)
            for mode, bar in bars.items():
                progress.update(bar, completed=done[mode], visible=True)
            progress.refresh()
            return not stop.is_set() and can_still_pass(journal)

        measure(journal, load_settings(), should_continue)


@contextmanager
def _interruption(console: Console) -> Iterator[Event]:
    stop = Event()

    def interrupt(number: int, frame: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()
        console.print(
            "Stopping after this scenario. Interrupting again stops at once, and voids an attempt to qualify."
        )

    before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
