"""Opens the window, capture and the assistant, and plays the scenarios that a journal still lacks."""

import asyncio
from collections.abc import Callable
from contextlib import aclosing
from datetime import UTC, datetime

import psutil
from msgspec import UNSET

from workprint.assist.assistants.identity import ProgramChoice, connect
from workprint.assist.desktop.client import open_window
from workprint.assist.desktop.display import open_display
from workprint.assist.desktop.frame_watcher import open_frame_watcher
from workprint.assist.journal import RunJournal
from workprint.assist.records import CaptureBegan, CaptureEnded, ScenarioRecord, mode_of
from workprint.assist.runner import ScenarioRunner
from workprint.calibration.procedure import digest
from workprint.contract.errors import WorkprintError
from workprint.contract.settings import Settings
from workprint.sandbox.hiding import hiding_prefix

# Starting a program or loading a model can take longer than the time limit for a reply.
WARM_UP_MS = 60_000
_SILENT = ' A slow model needs a higher --timeout-ms. A program must flush each line, and end with "done": true.'


def measure(journal: RunJournal, settings: Settings, should_continue: Callable[[RunJournal], bool]) -> None:
    """`should_continue` is asked only between scenarios, so stopping never drops a sample that is going badly."""
    with open_display(journal.plan.configuration.setup.on_screen) as display:
        try:
            asyncio.run(_measure(journal, display, settings, should_continue))
        except ExceptionGroup as group:
            cause: BaseException = group
            while isinstance(cause, ExceptionGroup):
                cause = cause.exceptions[0]
            raise cause from None


async def _measure(
    journal: RunJournal, display: str | None, settings: Settings, should_continue: Callable[[RunJournal], bool]
) -> None:
    configuration = journal.plan.configuration
    choice = configuration.setup.assistant
    sandbox = hiding_prefix([settings.data, journal.folder]) if isinstance(choice, ProgramChoice) else []
    assistant = connect(choice, settings.assistant_api_key, sandbox)
    async with (
        open_window(display) as window,
        open_frame_watcher(display, window.region, configuration.method.capture) as watcher,
        aclosing(assistant),
    ):
        runner = ScenarioRunner(window, watcher, assistant, configuration.setup, journal.keep)
        if failure := await runner.warm_up(max(WARM_UP_MS, configuration.setup.timeout_ms)):
            advice = _SILENT if failure.kind == "timeout" else ""
            raise WorkprintError(f"The assistant failed its warm-up request. {failure.detail}{advice}")
        capture = watcher.recording.run_id
        journal.add(CaptureBegan(journal.plan_digest, capture, datetime.now(UTC)))
        psutil.cpu_percent()
        # If this raises, no CaptureEnded is written. That marks the evidence as not final, which is right, because a
        # scenario was started and not recorded.
        await _play(journal, runner, capture, should_continue)
        busy = psutil.cpu_percent()
        sandboxed = bool(sandbox) if isinstance(choice, ProgramChoice) else UNSET
        journal.add(CaptureEnded(journal.plan_digest, capture, await watcher.finish(), busy, sandboxed))


async def _play(
    journal: RunJournal, runner: ScenarioRunner, capture: str, should_continue: Callable[[RunJournal], bool]
) -> None:
    plan = journal.plan
    failed = False
    while should_continue(journal) and not journal.is_complete:
        if failed:
            # Restart the assistant. A failure here is ignored: the next scenario will fail too, and is counted.
            await runner.warm_up(max(WARM_UP_MS, plan.configuration.setup.timeout_ms))
        index = len(journal.samples)
        seed = plan.draw_scenario_seed()
        played, mode = plan.scenario(index, seed), mode_of(index)
        steps = await runner.play(played, mode)
        sample = ScenarioRecord(
            plan=journal.plan_digest,
            capture=capture,
            index=index,
            mode=mode,
            scenario=digest(played),
            steps=steps,
            seed=seed,
        )
        journal.add(sample)
        failed = sample.failure is not None
