import asyncio
import subprocess

import pytest
from msgspec.structs import replace

from tests.support.assist_runs import SETUP
from tests.support.parts import program
from workprint.assist.calibrating import calibrate
from workprint.assist.configuration import this_method
from workprint.assist.desktop.desk import open_desk
from workprint.assist.desktop.drawing import BUTTON_BOXES, draw
from workprint.assist.desktop.ui_server import DONE, REFUSED
from workprint.assist.desktop.watch import open_watch
from workprint.assist.measuring import measure
from workprint.assist.screens import BUTTONS, Action
from workprint.assist.workload import scenario
from workprint.contract.errors import WorkprintError
from workprint.contract.settings import Settings


async def only_the_approved_actions_work(desk):
    assert [tool.name for tool in (await desk.ui.list_tools()).tools] == ["click", "type"]
    assert not desk.ui.server_capabilities.resources and not desk.ui.server_capabilities.prompts
    for label in BUTTONS:
        reply, received = await desk.act("click", label.lower())
        assert (reply, received.action) == (DONE, Action("click", label))
    assert (await desk.act("type", "4821"))[1].action == Action("type", "4821")
    for tool, value in (("click", "Up"), ("type", ""), ("type", "x" * 201), ("screenshot", "")):
        assert await desk.act(tool, value) == (REFUSED, None)
    assert desk.stray_inputs() == []


async def a_real_mouse_is_noticed(desk):
    left, top, _, _ = BUTTON_BOXES["East"]
    subprocess.run([program("xdotool"), "mousemove", str(left + 9), str(top + 9), "click", "1"], check=True)
    async with asyncio.timeout(60):
        while not (strays := desk.stray_inputs()):
            await asyncio.sleep(0.02)
    assert strays == [Action("click", "East")]


async def only_the_expected_picture_is_evidence(desk, watch, monkeypatch):
    screen = scenario(1, 0).steps[0].screen
    covered = draw(screen)
    covered.paste(128, (500, 0, 640, 40))
    await desk.load([covered, draw(screen)])
    watch.expect({screen: draw(screen)})
    desk.show(0)
    with monkeypatch.context() as patch, pytest.raises(WorkprintError, match="Uncover it"):
        patch.setattr("workprint.assist.desktop.watch.PATIENCE_SECONDS", 0.5)
        await watch.showing(screen)
    desk.show(1)
    assert (await watch.showing(screen)).screen == screen
    assert (await watch.finish()).final


def test_the_window_on_a_desktop(display, monkeypatch):
    async def story():
        async with open_desk(display) as desk, open_watch(display, desk.region, this_method().capture) as watch:
            await only_the_approved_actions_work(desk)
            await a_real_mouse_is_noticed(desk)
            await only_the_expected_picture_is_evidence(desk, watch, monkeypatch)

    asyncio.run(story())


def test_having_no_display_is_explained(ledger, folder, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(WorkprintError, match=r"did not open .*no display"):
        calibrate(
            ledger,
            folder,
            replace(SETUP, on_screen=True),
            1,
            None,
            lambda run, go_on: measure(run, Settings(data=ledger.data), go_on),
        )
