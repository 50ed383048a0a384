"""Shows which step a long command is at, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Into a file or a pipe, a command that ends sooner than this prints no steps.
QUIET_SECONDS = 5


@contextmanager
def show_progress() -> Iterator[Callable[[str], None]]:
    if not sys.stderr.isatty():
        yield _log_steps()
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        line = progress.add_task("Reading the task", total=None)
        yield lambda step: progress.update(line, description=step)


def _log_steps() -> Callable[[str], None]:
    started, last = time.monotonic(), ""

    def log(step: str) -> None:
        nonlocal last
        name = step.partition(":")[0]
        if name != last and time.monotonic() - started > QUIET_SECONDS:
            last = name
            print(f"{name}…", file=sys.stderr, flush=True)

    return log
