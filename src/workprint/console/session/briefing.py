"""Gathers everything that the pages show about one session. It replays the session, so it runs in a worker."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import msgspec
from markupsafe import Markup
from msgspec.structs import replace
from sqlalchemy import select

from workprint.analysis import rubric
from workprint.analysis.evidence import activity, lanes, listings
from workprint.analysis.evidence.citations import Citations, Witness, witness_for
from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.runs import Run
from workprint.analysis.replay.playback import PlaybackScript, playback
from workprint.analysis.set_aside import set_aside_files
from workprint.analysis.story import Story, build_story
from workprint.console import words
from workprint.console.masking.replay import mask_paths, mask_replay, mask_units, masked_edits
from workprint.console.masking.text import NameMask
from workprint.console.names import Names
from workprint.console.recorders import recorders
from workprint.contract.frames import StoredFrame
from workprint.contract.results import Origin
from workprint.hiring.cohorts.members import standing
from workprint.hiring.review.queue import imported_among
from workprint.server.installation import Installation
from workprint.sessions.frames import list_frames
from workprint.sessions.listing import get_session, session_manifest, stream_health
from workprint.sessions.results import get_result, latest_revision, load_record
from workprint.store.tables.hiring import invitations

# Past this, formatting the answers would hold the page up for tenths of a second, so they are shown as written.
MAX_FORMATTED_CHARS = 150_000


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
            # Screenshots cannot be masked, so they are left out while names are hidden.
            self._frames = [] if names.hidden else list_frames(connection, session_id)
            import_keys = imported_among(connection, [session_id])
            invitation = connection.execute(select(invitations.c.email).filter_by(session_id=session_id)).first()
        self.has_task, email = invitation is not None, invitation.email if invitation else None
        imported, self.import_key = session_id in import_keys, import_keys.get(session_id)
        self.kinds = [kind for kind in words.KINDS if kind == self.session.kind or (kind == "imported" and imported)]
        self.name = names.of(self.session)
        mask_remark = names.remark_mask(installation.db)
        self.reasons = [mask_remark(self.session, reason) for reason in self.session.invalidation_reasons]

        self.facts = SessionFacts.of(load_record(installation, session_id))
        self._mask = NameMask([self.session.candidate_id], self.manifest.task_prompt, email) if names.hidden else None
        # Templates pass every text that comes from the record through this.
        self.mask_text: Callable[[str], str] = self._mask or str
        if self._mask:
            # Only playback reads the history that this changes, so hiding names changes no figure or sentence.
            self.facts = SessionFacts(
                self.facts.timeline, mask_replay(self._mask, self.facts.timeline, self.facts.replay)
            )
        self.citations = Citations(self.facts, imported, masked_edits(self.facts.replay) if self._mask else {})

    @property
    def has_older_rubric(self) -> bool:
        """Whether the result came from an earlier rubric, so that today's explanations may not match its scores."""
        return self.result is not None and self.result.model_version != rubric.VERSION

    def shown_path(self, path: str) -> str:
        return self._masked_paths.get(path, self.mask_text(path))

    def real_path(self, shown: str) -> str:
        return next((path for path, masked in self._masked_paths.items() if masked == shown), shown)

    @property
    def duration_ms(self) -> int:
        return round(self.facts.timeline.duration_ms)

    @property
    def code_by_origin(self) -> dict[Origin, int]:
        return self.result.code_by_origin if self.result else self.facts.code_by_origin

    @property
    def last_test(self) -> Run | None:
        """None where there was no test run, or the last one has no known outcome."""
        last = next((run for run in reversed(self.facts.runs) if run.is_test), None)
        return last if last and last.passed is not None else None

    @cached_property
    def story(self) -> Story:
        return Story([], [], []) if self.has_older_rubric else build_story(self.facts)

    @cached_property
    def set_aside(self) -> list[tuple[str, str]]:
        return set_aside_files(self.facts.timeline.record)

    @cached_property
    def messages(self) -> list[activity.FeedEntry]:
        return activity.messages(self.facts, self.citations)

    @cached_property
    def has_long_answers(self) -> bool:
        answers = (self.facts.payload(at).response_text or "" for at in self.facts.conversation.responses)
        return sum(map(len, answers)) > MAX_FORMATTED_CHARS

    @cached_property
    def commands(self) -> list[activity.TerminalEntry]:
        return activity.commands(self.facts)

    @cached_property
    def lanes(self) -> dict[str, list[lanes.LaneMark]]:
        found = lanes.lanes(self.facts, self._script, self.messages)
        if self.frames:
            found["Screen"] = lanes.thinned(
                (lanes.LaneMark("frame", ms, "Screenshot") for ms, _ in self.frames), self.duration_ms
            )
        return found

    @cached_property
    def listings(self) -> dict[str, list[listings.ListedLine]]:
        return listings.listings(self.facts, partial(mask_units, self._mask) if self._mask else str)

    @cached_property
    def frames(self) -> list[tuple[int, StoredFrame]]:
        if not self._frames:
            return []
        times = lanes.session_times(self.facts.timeline, (frame.captured_at for frame in self._frames))
        return list(zip(times, self._frames, strict=True))

    @property
    def witnessed(self) -> list[Witnessed]:
        counts: Counter[tuple[Witness, str]] = Counter()
        for stream in self.facts.timeline.streams:
            writer = self.citations.witness(stream.events[0])
            for event_type, events in Counter(event.event_type for event in stream.events).items():
                what = "Agent's commands" if event_type == "ai.tool_result" else words.SOURCES[stream.source]
                counts[witness_for(event_type, writer), what] += events
        return [Witnessed(*key, events) for key, events in counts.items()]

    @property
    def player_json(self) -> Markup:
        """The replay player's data as JSON. `<` is escaped, so that it is safe inside a script element."""
        changed = {
            path: sum(span.end - span.start for span in file.result.spans if span.origin != "starter")
            for path, file in self.facts.sources.items()
        }
        main, script = max(changed, key=changed.__getitem__, default=None), self._script
        # Send only each mark's origin. The player needs no more, and the ids come unchecked from the recorder.
        marks = [{"origin": mark.origin} for mark in script.marks]
        data = {
            "script": replace(script, paths=[self.shown_path(path) for path in script.paths], marks=marks),
            "main": main and self.shown_path(main),
            "frames": [{"ms": ms, "window": frame.window, "url": frame.url} for ms, frame in self.frames],
            "tags": words.ORIGIN_TAGS,
        }
        return Markup(msgspec.json.encode(data).decode().replace("<", "\\u003c"))

    @cached_property
    def _masked_paths(self) -> dict[str, str]:
        return mask_paths(self._mask, self._script.paths) if self._mask else {}

    @cached_property
    def _script(self) -> PlaybackScript:
        return playback(self.facts.timeline, self.facts.replay)
