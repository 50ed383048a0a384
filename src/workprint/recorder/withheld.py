"""Builds the placeholder that is sent in place of an event which the server or a proxy refuses."""

import msgspec

from workprint.contract.events import FILE_PREFIX

_FILE_EVENT_TYPES = ("ide.document.opened", "ide.document.changed", "ide.snapshot", "ide.file.")


class _Edit(msgspec.Struct):
    change_source: object = None


class _Subject(msgspec.Struct):
    event_type: str
    artifact_ref: str
    payload: _Edit

    @property
    def file(self) -> str | None:
        """The file whose text cannot be replayed without this event."""
        return self.artifact_ref if self.event_type.startswith(_FILE_EVENT_TYPES) else None


def placeholders_for(line: bytes) -> list[bytes]:
    """The placeholders to try, in order. The second leaves out the file's name, in case a filter refuses that."""
    try:
        subject = msgspec.json.decode(line, type=_Subject)
        # Keep the mark of a paste, or the text would be counted as typed when it arrives with the final files.
        payload = {"change_source": "paste"} if subject.payload.change_source == "paste" else {}
        placeholder = msgspec.json.decode(line) | {"event_type": "stream.withheld", "payload": payload}
    except (msgspec.DecodeError, UnicodeError):
        return []
    refs = [subject.file, FILE_PREFIX] if subject.file else ["session"]
    return [msgspec.json.encode(placeholder | {"artifact_ref": ref}) for ref in refs]
