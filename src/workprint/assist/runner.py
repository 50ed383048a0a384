"""Plays one scenario in one mode, and writes down what happened. It judges nothing."""

import asyncio
import math
from collections.abc import Callable
from contextlib import aclosing

from workprint.assist.assistants.protocol import MAX_REPLY_CHARS, PROMPT, Assistant, Crashed, Request, read_answer
from workprint.assist.clock import now_ms
from workprint.assist.configuration import Mode, Setup
from workprint.assist.desktop.client import WindowClient
from workprint.assist.desktop.drawing import draw
from workprint.assist.desktop.frame_watcher import FrameWatcher, SeenFrame
from workprint.assist.records import Exchange, Failure, StepRecord
from workprint.assist.screens import Screen
from workprint.assist.workload import Scenario, ScenarioStep
from workprint.capture.receipts import Frame

WARM_UP = Screen("Warm-up", "There is nothing to do yet. Wait.", ("", "", ""), ())


class ScenarioRunner:
    def __init__(
        self,
        window: WindowClient,
        watcher: FrameWatcher,
        assistant: Assistant,
        setup: Setup,
        keep: Callable[[Frame], None],
    ) -> None:
        self._window, self._watcher, self._assistant, self._setup, self._keep = window, watcher, assistant, setup, keep
        self._screens: list[Screen] = []
        self._tool_reply: str | None = None
        self._first_tick = 0.0

    async def warm_up(self, limit_ms: int) -> Failure | None:
        """One request that is not scored, so that starting a program or loading a model is not timed."""
        if self._screens != [WARM_UP]:
            await self._prepare([WARM_UP])
        _, seen = await self._display(WARM_UP)
        return (await self._ask(seen.frame, limit_ms)).failure

    async def play(self, scenario: Scenario, mode: Mode) -> list[StepRecord]:
        """Runs each step of a scenario. Wrong answers do not stop it, so every assistant is shown the same screens."""
        await self._prepare([screen for step in scenario.steps for screen in step.screens])
        self._first_tick = now_ms() + scenario.phase * self._setup.interval_ms
        records = []
        for step in scenario.steps:
            records.append(await self._step(step, mode))
            if records[-1].exchanges[-1].failure:
                break
        return records

    async def _prepare(self, screens: list[Screen]) -> None:
        pictures = {screen: draw(screen) for screen in screens}
        await self._window.load(pictures.values())
        self._watcher.expect(pictures)
        self._screens, self._tool_reply = list(pictures), None
        self._window.stray_inputs()

    async def _step(self, step: ScenarioStep, mode: Mode) -> StepRecord:
        async with asyncio.TaskGroup() as group:
            showing = group.create_task(self._show(step))
            exchanges, frames = await self._converse(step, mode)
        state_at, question = showing.result()
        for frame in (*frames, question.frame):
            self._keep(frame)
        return StepRecord(
            state_at=state_at,
            evidence_at=question.at,
            frame=question.frame.sha256,
            exchanges=exchanges,
            strays=self._window.stray_inputs(),
        )

    async def _show(self, step: ScenarioStep) -> tuple[float, SeenFrame]:
        for passing in step.lead_in:
            await self._display(passing.screen)
            await asyncio.sleep(passing.hold_ms / 1000)
        return await self._display(step.screen)

    async def _display(self, screen: Screen) -> tuple[float, SeenFrame]:
        state_at = now_ms()
        self._window.show(self._screens.index(screen))
        return state_at, await self._watcher.showing(screen)

    async def _converse(self, step: ScenarioStep, mode: Mode) -> tuple[list[Exchange], list[Frame]]:
        # Wait for this step's first screen. Until then the newest frame shows the previous question, and the assistant
        # would be marked wrong for acting on it again.
        await self._watcher.showing(step.screens[0])
        exchanges: list[Exchange] = []
        frames: list[Frame] = []
        seen = None
        while True:
            seen = await self._next_frame(step, mode, seen)
            exchange = await self._ask(seen.frame, self._setup.timeout_ms)
            exchanges.append(exchange)
            frames.append(seen.frame)
            if not exchange.failure:
                await self._act(exchange)
            if exchange.failure or seen.screen == step.screen:
                return exchanges, frames

    async def _next_frame(self, step: ScenarioStep, mode: Mode, last: SeenFrame | None) -> SeenFrame:
        if mode == "on-demand":
            return await self._watcher.showing(step.screen)
        if mode == "periodic":
            # A tick that falls while the assistant is still replying is skipped.
            interval = self._setup.interval_ms
            tick = self._first_tick + max(math.ceil((now_ms() - self._first_tick) / interval), 0) * interval
            await asyncio.sleep((tick - now_ms()) / 1000)
            self._first_tick = tick + interval
        elif self._watcher.newest is last:
            return await self._watcher.showing(step.screens[step.screens.index(last.screen) + 1])
        return self._watcher.newest

    async def _ask(self, frame: Frame, limit_ms: int) -> Exchange:
        request = Request(PROMPT, frame.png, self._tool_reply)
        exchange = Exchange(frame=frame.sha256, request_at=now_ms())
        try:
            async with asyncio.timeout(limit_ms / 1000), aclosing(self._assistant.stream(request)) as texts:
                async for text in texts:
                    # Whitespace is not a first token, or an assistant could look quick by sending a space at once.
                    if text.strip() and exchange.first_token_at is None:
                        exchange.first_token_at = now_ms()
                    if len(exchange.reply) + len(text) > MAX_REPLY_CHARS:
                        raise Crashed(f"Its reply ran past {MAX_REPLY_CHARS} characters.")
                    exchange.reply += text
            exchange.final_token_at = now_ms()
        except TimeoutError:
            exchange.failure = Failure("timeout", f"It had not finished after {limit_ms} ms.")
        except Crashed as crash:
            exchange.failure = Failure("crash", str(crash))
        if exchange.failure:
            await self._assistant.aclose()
        return exchange

    async def _act(self, exchange: Exchange) -> None:
        answer = read_answer(exchange.reply)
        if answer.action:
            self._tool_reply, received = await self._window.act(answer.action, answer.value)
            exchange.tool_reply = self._tool_reply
            if received:
                exchange.received, exchange.action_at = received
