"""Events that were refused one by one: what goes in their place, and which files the record then lacks."""

import contextlib
from pathlib import Path

import msgspec

from workprint.contract.events import FILE_PREFIX

_SHAPES_A_FILE = ("ide.document.opened", "ide.document.changed", "ide.snapshot", "ide.file.")


class _Edit(msgspec.Struct):
    change_source: object = None


class _Subject(msgspec.Struct):
    event_type: str
    artifact_ref: str
    payload: _Edit

    @property
    def file(self) -> str | None:
        """The file whose text cannot be replayed without this event."""
        return self.artifact_ref if self.event_type.startswith(_SHAPES_A_FILE) else None


def stand_ins(line: bytes) -> list[bytes]:
    """Events to try in turn under this one's number. The second leaves out a file's name, which a filter may refuse."""
    try:
        file = msgspec.json.decode(line, type=_Subject).file
        stand_in = msgspec.json.decode(line) | {"event_type": "stream.withheld", "payload": {}}
    except (msgspec.DecodeError, UnicodeError):
        return []
    refs = [file, FILE_PREFIX] if file else ["session"]
    return [msgspec.json.encode(stand_in | {"artifact_ref": ref}) for ref in refs]


def withheld_paths(refused: Path) -> dict[str, bool]:
    """The files that the events kept in `refused` were needed for, and whether one of those was a paste."""
    paths: dict[str, bool] = {}
    for line in refused.read_bytes().splitlines() if refused.exists() else ():
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):
            event = msgspec.json.decode(line, type=_Subject)
            if event.file:
                path = event.file.removeprefix(FILE_PREFIX)
                paths[path] = paths.get(path) or event.payload.change_source == "paste"
    return paths
