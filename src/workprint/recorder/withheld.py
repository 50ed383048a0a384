"""Events that were refused one by one: what goes in their place."""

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
    """Events to try in turn under this one's number. The second leaves out a file's name, which a filter may refuse."""
    try:
        subject = msgspec.json.decode(line, type=_Subject)
        # Text that the ending brings instead is otherwise taken for typed.
        payload = {"change_source": "paste"} if subject.payload.change_source == "paste" else {}
        placeholder = msgspec.json.decode(line) | {"event_type": "stream.withheld", "payload": payload}
    except (msgspec.DecodeError, UnicodeError):
        return []
    refs = [subject.file, FILE_PREFIX] if subject.file else ["session"]
    return [msgspec.json.encode(placeholder | {"artifact_ref": ref}) for ref in refs]
