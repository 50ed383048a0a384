"""Which recorders a session runs. They start in this order, and stop in reverse."""

from workprint.recorder.browser.managed import ManagedBrowser
from workprint.recorder.desktop.watcher import DesktopWatcher
from workprint.recorder.recording import Recorder, RecordingContext


def recorders_for(recording: RecordingContext) -> list[Recorder]:
    recorders: list[Recorder] = [DesktopWatcher(recording)]
    if "browser" in recording.bootstrap.required_streams:
        recorders.append(ManagedBrowser(recording))
    if recording.bootstrap.manifest.evidence_settings.screenshots_enabled:
        # Imported here, because the MCP SDK takes a second to load and most sessions never need it.
        from workprint.recorder.screenshots import ScreenshotRecorder

        recorders.append(ScreenshotRecorder(recording))
    return recorders
