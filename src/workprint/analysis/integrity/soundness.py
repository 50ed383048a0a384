"""Flags about the record: whether it is whole, and whether it can be what it claims to be."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise

from workprint.analysis.integrity.conduct import BULK_CHARS
from workprint.analysis.integrity.registry import Fact, Flags
from workprint.analysis.replay.ending import WORKSPACE_SUBMITTED
from workprint.analysis.timeline import WITHHELD, Stream
from workprint.analysis.wording import counted, lasting, listed
from workprint.analysis.work import Work
from workprint.contract.events import FILE_PREFIX, Event
from workprint.contract.results import HiddenTests

SOUNDNESS = Flags()

# Twelve heartbeats. A controller that crashed and was started again is back well within it.
SILENCE_MS = 180_000
# A clock in a virtual machine can run fast, and the nodes of a server can disagree, but not by this much.
FAST_CLOCK_SHARE = 0.1
FAST_CLOCK_SECONDS = 300
# Of the time between two events, only this much is surely time that passed, and not a clock being set.
SURE_STEP_SECONDS = 20


@SOUNDNESS.flag("invalid")
def missing_required_streams(work: Work) -> Fact | None:
    """A stream that the manifest requires sent no event at all."""
    missing = work.missing_streams
    return Fact(f"Nothing was recorded from {listed(missing)}, which the manifest requires.") if missing else None


@SOUNDNESS.flag("invalid")
def tamper_signal_detected(work: Work) -> Fact | None:
    """One stream sent two different events under one sequence number; or a recorder reported tampering; or a stream
    holds over 5 minutes more activity than the time between the session's creation and the stream's arrival at the
    server. That last check uses only the server's clock and lengths of time, so an outage or a wrong clock cannot
    trip it. Imports and supervised sessions are exempt from it."""
    if conflicts := work.timeline.conflicts:
        return Fact(
            f"{counted(len(conflicts), 'sequence number')} arrived more than once with different content.",
            (event.event_id for same in conflicts for event in same),
        )
    if reports := work.timeline.of("system.tamper.detected"):
        return Fact("A recorder reported that it had been tampered with.", work.evidence(reports))
    return next(_faster_than_time(work), None)


@SOUNDNESS.flag("review")
def sequence_gap_detected(work: Work) -> Fact | None:
    """Sequence numbers are missing from the start or middle of a stream; or a proxy or the server refused part of a
    file's text, and the whole did not arrive later, or what was refused was a paste and 300 or more characters then
    came from no recorded source. A reload, a crash or a second window starts a new stream, and is no gap."""
    gaps, incomplete = work.timeline.gaps, _incomplete_files(work)
    sentences = []
    if gaps:
        sources = listed(sorted({gap.event.source for gap in gaps}))
        sentences.append(f"{counted(sum(gap.missing for gap in gaps), 'event')} from {sources} never arrived.")
    if incomplete:
        sentences.append(
            f"The text of {listed([path or 'a file' for path in sorted(incomplete)])} never arrived whole, because a "
            "proxy or the server refused it. The replay, and any tests run on it, may not show the candidate's work."
        )
    if pasted := _untraced_pastes(work):
        sentences.append(f"A paste into {listed(sorted(pasted))} was refused, and its text could not be traced.")
    evidence = [*(gap.event.event_id for gap in gaps), *work.evidence([*incomplete.values(), *pasted.values()])]
    return Fact(" ".join(sentences), evidence) if sentences else None


@SOUNDNESS.flag("review")
def work_arrived_late(work: Work) -> Fact | None:
    """Changes to files reached the server after the session had ended, or over 15 seconds after its time ran out. They
    count, and the hidden tests are run both with and without them."""
    if not (changes := work.late.changes):
        return None
    sentences = [
        f"{counted(len(changes), 'change')} to the files reached the server after the session had ended. An outage "
        "causes this. Only the candidate's machine says that they were made in time."
    ]
    with_them, without = work.context.hidden_tests, work.context.hidden_tests_on_time
    if with_them and with_them.outcomes and without and without.outcomes:
        sentences.append(f"Hidden tests passed: {_passed(with_them)} with them, and {_passed(without)} without.")
    return Fact(" ".join(sentences), work.evidence(changes))


@SOUNDNESS.flag("review")
def telemetry_heartbeat_missing(work: Work) -> Fact | None:
    """The desktop stream was silent for over 3 minutes during which editing went on. Sleep is not silence, and neither
    is a machine that was switched off."""
    timeline, edits = work.timeline, work.replay.edits
    if "desktop" not in work.source_mix or not edits:
        return None
    kinds = [name for name in timeline.by_type if name.startswith(("session.", "os."))]
    beats = [timeline.ms[at] for at in timeline.of(*kinds) if timeline.events[at].source == "desktop"]
    for start, end in pairwise([0.0, *beats, timeline.duration_ms]):
        if end - start > SILENCE_MS:
            first, last = bisect_right(edits.ms, start), bisect_left(edits.ms, end) - 1
            if first < last and edits.ms[last] - edits.ms[first] > SILENCE_MS / 3:
                return Fact(
                    f"The desktop recorder was silent for {lasting((end - start) / 1000)} while editing went on.",
                    work.evidence([edits.positions[first], edits.positions[last]]),
                )
    return None


@SOUNDNESS.flag("review")
def low_information_session(work: Work) -> Fact | None:
    """No change to any file was recorded, so there is no work to judge. One edit is enough to avoid it."""
    if work.replay.edits or work.replay.pastes or work.added_chars:
        return None
    return Fact("No change to any file was recorded.")


def sequence_hints(work: Work) -> Iterator[str]:
    for gap in work.timeline.gaps:
        first, last = gap.event.sequence_no - gap.missing, gap.event.sequence_no - 1
        yield f"{_stream_name(gap.event)} lacks {first}" + (f" to {last}" if last > first else "")
    for same in work.timeline.conflicts:
        yield f"{_stream_name(same[0])} has {len(same)} different events numbered {same[0].sequence_no}"


def _passed(tests: HiddenTests) -> str:
    return f"{sum(outcome.passed for outcome in tests.outcomes)} of {len(tests.outcomes)}"


def _incomplete_files(work: Work) -> dict[str, int]:
    """By path, the position of the event which shows that the file's text is not known.

    That is a stand-in that no resent text made good, or an ending whose hash no text matches. The path is empty if it
    was withheld too.
    """
    timeline = work.timeline
    found: dict[str, int] = {}
    for position in timeline.of(WITHHELD, WORKSPACE_SUBMITTED, "ide.snapshot", "ide.file.deleted", "ide.file.renamed"):
        event = timeline.events[position]
        path, payload = event.path, event.payload
        if event.event_type == WORKSPACE_SUBMITTED:
            found = {one.path: position for one in work.replay.drifts if one.position == position and not one.resynced}
        elif path is not None and event.event_type == WITHHELD:
            found[path] = position
        elif path in found and payload.to:
            found[payload.to.removeprefix(FILE_PREFIX)] = found.pop(path)
        elif path in found and (payload.resent or event.event_type == "ide.file.deleted"):
            del found[path]
    return found


def _untraced_pastes(work: Work) -> dict[str, int]:
    """Resent text is mixed with the edits that followed the paste, so it is too unsure to count as a bulk paste."""
    resent = {at for at in work.timeline.of("ide.snapshot") if work.payload(at).change_source == "paste"}
    resent.update(work.timeline.of(WORKSPACE_SUBMITTED))
    unseen = [one for one in work.replay.intakes if one.position in resent and one.origin == "external"]
    unseen = [one for one in unseen if one.source is None]
    return {one.path: one.position for one in unseen} if sum(one.chars for one in unseen) >= BULK_CHARS else {}


def _stream_name(event: Event) -> str:
    return event.source if event.stream_id in (None, event.source) else f"{event.source} ({event.stream_id})"


def _faster_than_time(work: Work) -> Iterator[Fact]:
    created_at = work.context.created_at
    if created_at is None or work.context.kind != "remote":
        return
    receipts = work.timeline.record.receipts
    arrivals = [receipt.received_at for receipt in receipts if receipt.writer == "session"]
    if not arrivals:
        return
    passed = max((max(arrivals) - created_at).total_seconds(), 0)
    allowed = passed * (1 + FAST_CLOCK_SHARE) + FAST_CLOCK_SECONDS
    if work.timeline.duration_ms / 1000 <= allowed:
        return
    for stream in work.timeline.streams:
        if (claimed := _sure_seconds(work, stream)) > allowed:
            yield Fact(
                f"The {stream.source} stream holds {lasting(claimed)} of activity, but reached the server within "
                f"{lasting(passed)} of the session's creation.",
                [stream.events[0].event_id, stream.events[-1].event_id],
            )


def _sure_seconds(work: Work, stream: Stream) -> float:
    """The least time that the candidate's own part of the stream can have taken."""
    events = [
        event for event in stream.events if (receipt := work.timeline.receipt(event)) and receipt.writer == "session"
    ]
    if any(event.monotonic_ms is None for event in events):
        clock = [event.timestamp_utc.timestamp() for event in events]
    else:
        clock = [(event.monotonic_ms or 0) / 1000 for event in events]
    return sum(max(min(after - before, SURE_STEP_SECONDS), -SURE_STEP_SECONDS) for before, after in pairwise(clock))
