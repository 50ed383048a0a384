"""Flags about the record itself: missing streams or events, late delivery and signs of tampering."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from workprint.analysis.facts import SessionFacts
from workprint.analysis.integrity.conduct import MIN_BULK_CHARS
from workprint.analysis.integrity.registry import FlagRegistry, RaisedFlag
from workprint.analysis.replay.ending import WORKSPACE_SUBMITTED
from workprint.analysis.timeline import WITHHELD, TimelineStream
from workprint.analysis.wording import counted, duration_text, listed
from workprint.contract.events import FILE_PREFIX, Event
from workprint.contract.results import HiddenTests

SOUNDNESS = FlagRegistry()

# Twelve heartbeats. A controller that crashed and was started again is back well within it.
MAX_SILENCE_MS = 180_000
# A clock in a virtual machine can run fast, and the nodes of a server can disagree, but not by this much.
FAST_CLOCK_SHARE = 0.1
FAST_CLOCK_SECONDS = 300
# A gap between two events counts for at most this long, since a longer one may be a change of the clock.
MAX_TRUSTED_GAP_SECONDS = 20


@SOUNDNESS.flag("invalid")
def missing_required_streams(facts: SessionFacts) -> RaisedFlag | None:
    """A stream that the manifest requires sent no event at all."""
    missing = facts.missing_streams
    return RaisedFlag(f"Nothing was recorded from {listed(missing)}, which the manifest requires.") if missing else None


@SOUNDNESS.flag("invalid")
def tamper_signal_detected(facts: SessionFacts) -> RaisedFlag | None:
    """One stream sent two different events under one sequence number; or a recorder reported tampering; or a stream
    holds over 5 minutes more activity than the time between the session's creation and the stream's arrival at the
    server. That last check uses only the server's clock and lengths of time, so an outage or a wrong clock cannot
    trip it. Imports and supervised sessions are exempt from it."""
    if conflicts := facts.timeline.conflicts:
        return RaisedFlag(
            f"{counted(len(conflicts), 'sequence number')} arrived more than once with different content.",
            (event.event_id for same in conflicts for event in same),
        )
    if reports := facts.timeline.of("system.tamper.detected"):
        return RaisedFlag("A recorder reported that it had been tampered with.", facts.evidence(reports))
    return next(_impossibly_long_streams(facts), None)


@SOUNDNESS.flag("review")
def sequence_gap_detected(facts: SessionFacts) -> RaisedFlag | None:
    """Sequence numbers are missing from the start or middle of a stream; or a proxy or the server refused part of a
    file's text, and the whole did not arrive later, or what was refused was a paste and 300 or more characters then
    came from no recorded source. A reload, a crash or a second window starts a new stream, and is no gap."""
    gaps, incomplete = facts.timeline.gaps, _incomplete_files(facts)
    sentences = []
    if gaps:
        sources = listed(sorted({gap.event.source for gap in gaps}))
        sentences.append(f"{counted(sum(gap.missing for gap in gaps), 'event')} from {sources} never arrived.")
    if incomplete:
        sentences.append(
            f"The text of {listed([path or 'a file' for path in sorted(incomplete)])} never arrived whole, because a "
            "proxy or the server refused it. The replay, and any tests run on it, may not show the candidate's work."
        )
    if pasted := _untraced_pastes(facts):
        sentences.append(f"A paste into {listed(sorted(pasted))} was refused, and its text could not be traced.")
    evidence = [*(gap.event.event_id for gap in gaps), *facts.evidence([*incomplete.values(), *pasted.values()])]
    return RaisedFlag(" ".join(sentences), evidence) if sentences else None


@SOUNDNESS.flag("review")
def work_arrived_late(facts: SessionFacts) -> RaisedFlag | None:
    """Changes to files reached the server after the candidate had submitted, or over 45 seconds after the deadline or
    an admin had ended the session. They count, and the hidden tests are run both with and without them."""
    if not (changes := facts.late.changes):
        return None
    sentences = [
        f"{counted(len(changes), 'change')} to the files reached the server after the session had ended. An outage "
        "causes this. Only the candidate's machine says that they were made in time."
    ]
    with_them, without = facts.context.hidden_tests, facts.context.hidden_tests_on_time
    if with_them and with_them.outcomes and without and without.outcomes:
        sentences.append(f"Hidden tests passed: {_passed(with_them)} with them, and {_passed(without)} without.")
    return RaisedFlag(" ".join(sentences), facts.evidence(changes))


@SOUNDNESS.flag("review")
def telemetry_heartbeat_missing(facts: SessionFacts) -> RaisedFlag | None:
    """The desktop stream was silent for over 3 minutes during which editing went on.

    Time during which the machine was asleep or switched off does not count.
    """
    timeline, edits = facts.timeline, facts.replay.edits
    if "desktop" not in facts.source_mix or not edits:
        return None
    kinds = [name for name in timeline.by_type if name.startswith(("session.", "os."))]
    desktop_times = [timeline.ms[at] for at in timeline.of(*kinds) if timeline.events[at].source == "desktop"]
    for start, end in pairwise([0.0, *desktop_times, timeline.duration_ms]):
        if end - start > MAX_SILENCE_MS:
            first, last = bisect_right(edits.ms, start), bisect_left(edits.ms, end) - 1
            if first < last and edits.ms[last] - edits.ms[first] > MAX_SILENCE_MS / 3:
                return RaisedFlag(
                    f"The desktop recorder was silent for {duration_text((end - start) / 1000)} while editing went on.",
                    facts.evidence([edits.positions[first], edits.positions[last]]),
                )
    return None


@SOUNDNESS.flag("review")
def low_information_session(facts: SessionFacts) -> RaisedFlag | None:
    """No change to any file was recorded, so there is no work to judge. One edit is enough to avoid it."""
    if facts.replay.edits or facts.replay.pastes or facts.added_chars:
        return None
    return RaisedFlag("No change to any file was recorded.")


def sequence_hints(facts: SessionFacts) -> Iterator[str]:
    for gap in facts.timeline.gaps:
        first, last = gap.event.sequence_no - gap.missing, gap.event.sequence_no - 1
        yield f"{_stream_name(gap.event)} lacks {first}" + (f" to {last}" if last > first else "")
    for same in facts.timeline.conflicts:
        yield f"{_stream_name(same[0])} has {len(same)} different events numbered {same[0].sequence_no}"


def _passed(tests: HiddenTests) -> str:
    return f"{sum(outcome.passed for outcome in tests.outcomes)} of {len(tests.outcomes)}"


def _incomplete_files(facts: SessionFacts) -> dict[str, int]:
    """The files whose text never arrived whole, each with the position of the event that shows it.

    That is a `stream.withheld` event after which the text was not resent, or a final hash that no text matches. The
    path is empty if it was withheld too.
    """
    timeline = facts.timeline
    found: dict[str, int] = {}
    for position in timeline.of(WITHHELD, WORKSPACE_SUBMITTED, "ide.snapshot", "ide.file.deleted", "ide.file.renamed"):
        event = timeline.events[position]
        path, payload = event.path, event.payload
        if event.event_type == WORKSPACE_SUBMITTED:
            found = {one.path: position for one in facts.replay.drifts if one.position == position and not one.resynced}
        elif path is not None and event.event_type == WITHHELD:
            found[path] = position
        elif path in found and payload.to:
            found[payload.to.removeprefix(FILE_PREFIX)] = found.pop(path)
        elif path in found and (payload.resent or event.event_type == "ide.file.deleted"):
            del found[path]
    return found


def _untraced_pastes(facts: SessionFacts) -> dict[str, int]:
    """Files where a refused paste left much untraced text. It is mixed with later edits, so is not a bulk paste."""
    resent = {at for at in facts.timeline.of("ide.snapshot") if facts.payload(at).change_source == "paste"}
    resent.update(facts.timeline.of(WORKSPACE_SUBMITTED))
    unseen = [one for one in facts.replay.taken_texts if one.position in resent and one.origin == "external"]
    unseen = [one for one in unseen if one.source_position is None]
    return {one.path: one.position for one in unseen} if sum(one.chars for one in unseen) >= MIN_BULK_CHARS else {}


def _stream_name(event: Event) -> str:
    return event.source if event.stream_id in (None, event.source) else f"{event.source} ({event.stream_id})"


def _impossibly_long_streams(facts: SessionFacts) -> Iterator[RaisedFlag]:
    created_at = facts.context.created_at
    if created_at is None or facts.context.kind != "remote":
        return
    receipts = facts.timeline.record.receipts
    arrivals = [receipt.received_at for receipt in receipts if receipt.writer == "session"]
    if not arrivals:
        return
    passed = max((max(arrivals) - created_at).total_seconds(), 0)
    allowed = passed * (1 + FAST_CLOCK_SHARE) + FAST_CLOCK_SECONDS
    if facts.timeline.duration_ms / 1000 <= allowed:
        return
    for stream in facts.timeline.streams:
        if (claimed := _min_elapsed_seconds(facts, stream)) > allowed:
            yield RaisedFlag(
                f"The {stream.source} stream holds {duration_text(claimed)} of activity, but reached the server within "
                f"{duration_text(passed)} of the session's creation.",
                [stream.events[0].event_id, stream.events[-1].event_id],
            )


def _min_elapsed_seconds(facts: SessionFacts, stream: TimelineStream) -> float:
    """The least time that the candidate's own part of the stream can have taken."""
    events = [
        event for event in stream.events if (receipt := facts.timeline.receipt(event)) and receipt.writer == "session"
    ]
    if any(event.monotonic_ms is None for event in events):
        clock = [event.timestamp_utc.timestamp() for event in events]
    else:
        clock = [(event.monotonic_ms or 0) / 1000 for event in events]
    return sum(
        max(min(after - before, MAX_TRUSTED_GAP_SECONDS), -MAX_TRUSTED_GAP_SECONDS) for before, after in pairwise(clock)
    )
