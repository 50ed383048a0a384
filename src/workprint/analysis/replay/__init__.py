"""Replays a session's edits, and carries an origin on every character."""

from workprint.analysis.replay.model import Replay
from workprint.analysis.replay.outcome import replay

__all__ = ["Replay", "replay"]
