import asyncio
import subprocess

import pytest
from msgspec.structs import replace

from tests.support.assist_runs import SETUP
from tests.support.parts import program
from workprint.assist.calibrating import calibrate
from workprint.assist.configuration import this_method
from workprint.assist.desktop.client import open_window
from workprint.assist.desktop.drawing import BUTTON_BOXES, draw
from workprint.assist.desktop.frame_watcher import open_frame_watcher
from workprint.assist.desktop.ui_server import DONE, REFUSED
from workprint.assist.measuring import measure
from workprint.assist.screens import BUTTONS, Action
from workprint.assist.workload import scenario
from workprint.contract.errors import WorkprintError
from workprint.contract.settings import Settings


async def only_the_approved_actions_work(window):
    assert [tool.name for tool in (await window.ui.list_tools()).tools] == ["click", "type"]
    assert not window.ui.server_capabilities.resources and not window.ui.server_capabilities.prompts
    for label in BUTTONS:
        reply, received = await window.act("click", label.lower())
        assert (reply, received.action) == (DONE, Action("click", label))
    assert (await window.act("type", "4821"))[1].action == Action("type", "4821")
    for tool, value in (("click", "Up"), ("type", ""), ("type", "x" * 201), ("screenshot", "")):
        assert await window.act(tool, value) == (REFUSED, None)
    assert window.stray_inputs() == []


async def a_real_mouse_is_noticed(window):
    left, top, _, _ = BUTTON_BOXES["East"]
    subprocess.run([program("xdotool"), "mousemove", str(left + 9), str(top + 9), "click", "1"], check=True)
    async with asyncio.timeout(60):
        while not (strays := window.stray_inputs()):
            await asyncio.sleep(0.02)
    assert strays == [Action("click", "East")]


async def only_the_expected_picture_is_evidence(window, watcher, monkeypatch):
    screen = scenario(1, 0).steps[0].screen
    covered = draw(screen)
    covered.paste(128, (500, 0, 640, 40))
    await window.load([covered, draw(screen)])
    watcher.expect({screen: draw(screen)})
    window.show(0)
    with monkeypatch.context() as patch, pytest.raises(WorkprintError, match="Uncover it"):
        patch.setattr("workprint.assist.desktop.frame_watcher.TIMEOUT_SECONDS", 0.5)
        await watcher.showing(screen)
    window.show(1)
    assert (await watcher.showing(screen)).screen == screen
    assert (await watcher.finish()).final


def test_the_window_on_a_desktop(display, monkeypatch):
    async def story():
        async with (
            open_window(display) as window,
            open_frame_watcher(display, window.region, this_method().capture) as watcher,
        ):
            await only_the_approved_actions_work(window)
            await a_real_mouse_is_noticed(window)
            await only_the_expected_picture_is_evidence(window, watcher, monkeypatch)

    asyncio.run(story())


def test_having_no_display_is_explained(store, folder, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    with pytest.raises(WorkprintError, match=r"did not open .*no display"):
        calibrate(
            store,
            folder,
            replace(SETUP, on_screen=True),
            1,
            None,
            lambda run, should_continue: measure(run, Settings(data=store.data), should_continue),
        )
