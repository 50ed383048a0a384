"""Which recorders a session runs. They start in this order, and stop in reverse."""

from workprint.recorder.recording import Recorder, Recording


def recorders_for(recording: Recording) -> list[Recorder]:
    recorders: list[Recorder] = []
    return recorders
