"""Replays a session's edits to rebuild each file, tracking the origin of every character."""

from workprint.analysis.replay.model import Replay
from workprint.analysis.replay.outcome import replay

__all__ = ["Replay", "replay"]
