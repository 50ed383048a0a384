"""Starts and ends a session with no one at the controller's page, as the ASSESSMENT_ variables direct."""

import os
import threading
from collections.abc import Mapping
from typing import Annotated

import msgspec

from workprint.contract.errors import Conflict
from workprint.contract.manifests import DEFAULT_MANIFEST_ID
from workprint.contract.settings import read_environment
from workprint.recorder.controller.controller import Controller
from workprint.recorder.controller.view import Ended, Start

_PREFIX = "ASSESSMENT_"
_POLL_SECONDS = 0.1

_Delay = Annotated[int, msgspec.Meta(ge=0, le=24 * 3600 * 1000)]


class Autopilot(msgspec.Struct, frozen=True):
    manifest_id: str = DEFAULT_MANIFEST_ID
    auto_start_workspace: str | None = None
    auto_start_delay_ms: _Delay = 1000
    auto_end_when_ready: Annotated[str, msgspec.Meta(pattern="(?i)^(1|true|yes|0|false|no)$")] = "no"
    auto_end_delay_ms: _Delay = 1500

    def run(self, controller: Controller, stopping: threading.Event) -> Ended | None:
        """Gives the session's outcome if it was asked to end one, and otherwise returns only on `stopping`."""
        if self.auto_start_workspace and not stopping.wait(self.auto_start_delay_ms / 1000):
            if controller.view().phase == "interrupted":
                raise Conflict(
                    "An earlier session was interrupted. To resume, end or abandon it, "
                    f"run the command without {_PREFIX}AUTO_START_WORKSPACE."
                )
            controller.start(Start(controller.offer().chosen, self.auto_start_workspace))
        while not stopping.wait(_POLL_SECONDS):
            if self.auto_end_when_ready.lower() not in ("1", "true", "yes"):
                continue
            view = controller.view()
            if view.ended and view.ended.done:
                return view.ended
            waited = view.phase == "ready_to_score" and not stopping.wait(self.auto_end_delay_ms / 1000)
            if waited and controller.view().phase == "ready_to_score":
                controller.submit()
        return None


def load_autopilot(environment: Mapping[str, str] = os.environ) -> Autopilot:
    return read_environment(Autopilot, _PREFIX, environment)
