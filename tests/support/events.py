"""Single events, for tests of what happens to an event and not of what it means."""


def event(session_id, number, source="ide", event_type="ide.command.executed", **fields):
    return {
        "event_id": f"{source}-{number}",
        "session_id": session_id,
        "timestamp_utc": f"2026-11-03T09:{number // 60 % 60:02}:{number % 60:02}Z",
        "source": source,
        "event_type": event_type,
        "sequence_no": number,
        "artifact_ref": "session",
        "payload": {},
        **fields,
    }
