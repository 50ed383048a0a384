"""Everything that a page says of one session's record. Making it replays the session, so it is made in a worker."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

import msgspec
from markupsafe import Markup

from workprint.analysis.evidence import activity, lanes, listings
from workprint.analysis.evidence.citations import Citations, Witness, vouching_for
from workprint.analysis.replay.playback import Script, playback
from workprint.analysis.story import Story, tell
from workprint.analysis.work import Work
from workprint.analysis.work.runs import Run
from workprint.console import words
from workprint.console.names import Names
from workprint.console.recorders import recorders
from workprint.contract.frames import StoredFrame
from workprint.contract.results import Origin
from workprint.hiring.cohorts.members import standing
from workprint.hiring.review.queue import imported_among
from workprint.sessions.frames import list_frames
from workprint.sessions.installation import Installation
from workprint.sessions.listing import get_session, session_manifest, stream_health
from workprint.sessions.results import get_result, latest_revision, load_record

# Past this, formatting the answers would hold the page up for tenths of a second, so they are shown as written.
MOST_FORMATTED_CHARS = 150_000


class Witnessed(NamedTuple):
    witness: Witness
    what: str
    events: int


class Briefing:
    def __init__(self, installation: Installation, session_id: str, names: Names) -> None:
        with installation.db.read() as connection:
            self.session = get_session(connection, session_id)
            self.manifest = session_manifest(connection, session_id)
            self.revision = latest_revision(connection, session_id)
            self.result = get_result(connection, session_id) if self.revision else None
            self.standing = standing(connection, session_id)
            self.recorders = recorders(self.session, stream_health(connection, session_id))
            # A picture cannot be veiled.
            self._frames = [] if names.hidden else list_frames(connection, session_id)
            import_keys = imported_among(connection, [session_id])
        imported, self.import_key = session_id in import_keys, import_keys.get(session_id)
        self.kinds = [kind for kind in words.KINDS if kind == self.session.kind or (kind == "imported" and imported)]
        self.name = names.of(self.session)
        self.veil = names.veil(self.session, self.manifest.task_prompt)
        self.work = Work.of(load_record(installation, session_id))
        self.citations = Citations(self.work, imported)

    @property
    def duration_ms(self) -> int:
        return round(self.work.timeline.duration_ms)

    @property
    def code_by_origin(self) -> dict[Origin, int]:
        return self.work.code_by_origin

    @property
    def last_test(self) -> Run | None:
        ended = [run for run in self.work.runs if run.is_test and (run.passed is not None or run.inconclusive)]
        return ended[-1] if ended and not ended[-1].inconclusive else None

    @cached_property
    def story(self) -> Story:
        return tell(self.work)

    @cached_property
    def messages(self) -> list[activity.Message]:
        return activity.messages(self.work, self.citations)

    @cached_property
    def talkative(self) -> bool:
        answers = (self.work.payload(at).response_text or "" for at in self.work.conversation.responses)
        return sum(map(len, answers)) > MOST_FORMATTED_CHARS

    @cached_property
    def commands(self) -> list[activity.Command]:
        return activity.commands(self.work)

    @cached_property
    def lanes(self) -> dict[str, list[lanes.Mark]]:
        found = lanes.lanes(self.work, self._script, self.messages)
        if self.frames:
            found["Screen"] = lanes.thinned(
                (lanes.Mark("frame", ms, "Screenshot") for ms, _ in self.frames), self.duration_ms
            )
        return found

    @cached_property
    def listings(self) -> dict[str, list[listings.ListedLine]]:
        return listings.listings(self.work)

    @cached_property
    def frames(self) -> list[tuple[int, StoredFrame]]:
        if not self._frames:
            return []
        times = lanes.session_times(self.work.timeline, (frame.captured_at for frame in self._frames))
        return list(zip(times, self._frames, strict=True))

    @property
    def witnessed(self) -> list[Witnessed]:
        counts: Counter[tuple[Witness, str]] = Counter()
        for stream in self.work.timeline.streams:
            writer = self.citations.witness(stream.events[0])
            for event_type, events in Counter(event.event_type for event in stream.events).items():
                what = "Agent's commands" if event_type == "ai.tool_result" else words.SOURCES[stream.source]
                counts[vouching_for(event_type, writer), what] += events
        return [Witnessed(*key, events) for key, events in counts.items()]

    @property
    def player_json(self) -> Markup:
        """For a script element of type JSON, which only a `<` could break out of."""
        changed = {
            path: sum(span.end - span.start for span in file.result.spans if span.origin != "starter")
            for path, file in self.work.sources.items()
        }
        data = {
            "script": self._script,
            "main": max(changed, key=changed.__getitem__, default=None),
            "frames": [{"ms": ms, "window": frame.window, "url": frame.url} for ms, frame in self.frames],
            "veil": self.veil.pattern,
            "tags": words.ORIGIN_TAGS,
        }
        return Markup(msgspec.json.encode(data).decode().replace("<", "\\u003c"))

    @cached_property
    def _script(self) -> Script:
        return playback(self.work.timeline, self.work.replay)
