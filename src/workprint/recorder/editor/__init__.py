"""VS Code in a profile of the session's own, with the recording extension."""

from pathlib import Path

EXTENSION = Path(__file__).parent.parent / "extension"
EXTENSION_ID = "workprint.recorder"
