"""Pairs prompts with their responses and the code taken from them, counting once what two recorders both report."""

from bisect import bisect_right
from collections.abc import Iterator

from msgspec import Struct

from workprint.analysis.replay.model import TakenText
from workprint.analysis.timeline import Timeline

# The gateway's event type must be first in each, because `_deduplicated` prefers it.
PROMPT_TYPES = ("ai.prompt", "ide.ai.prompt", "browser.ai.prompt")
RESPONSE_TYPES = ("ai.response", "ide.ai.response", "browser.ai.response")


class Turn(Struct):
    # The index of the prompt's event in the timeline.
    position: int
    text: str
    # The positions of its responses, and the code that was taken from them.
    responses: list[int] = []
    taken_texts: list[TakenText] = []


class Conversation(Struct):
    turns: list[Turn]
    responses: list[int]
    # By the position of a response: the insertions of text that came from it.
    taken: dict[int, list[TakenText]]


def read_conversation(timeline: Timeline, taken_texts: list[TakenText]) -> Conversation:
    events = timeline.events
    turns = [
        Turn(at, events[at].payload.prompt_text or "") for at in _deduplicated(timeline, PROMPT_TYPES, "prompt_id")
    ]
    responses = list(_deduplicated(timeline, RESPONSE_TYPES, "response_id"))
    starts = [turn.position for turn in turns]
    by_prompt_id = {events[turn.position].payload.prompt_id: turn for turn in reversed(turns)}

    turn_by_response: dict[int, Turn] = {}
    for position in responses:
        prompt_id, before = events[position].payload.prompt_id, bisect_right(starts, position)
        latest = turns[before - 1] if before else None
        # A restarted client may use an id again, so the latest prompt is tried first.
        if latest is None or (prompt_id and events[latest.position].payload.prompt_id != prompt_id):
            latest = by_prompt_id.get(prompt_id, latest) if prompt_id else None
        if latest is not None:
            latest.responses.append(position)
            turn_by_response[position] = latest

    counted = set(responses)
    by_response_id = {events[position].payload.response_id: position for position in responses}
    taken: dict[int, list[TakenText]] = {}
    for taken_text in taken_texts:
        source = taken_text.source_position
        if source not in counted:
            # It may have been traced to a duplicate report. The report that was kept has the same response id.
            source = by_response_id.get(taken_text.response_id) if taken_text.response_id else None
        if taken_text.origin == "ai" and source is not None:
            taken.setdefault(source, []).append(taken_text)
            if source in turn_by_response:
                turn_by_response[source].taken_texts.append(taken_text)
    return Conversation(turns, responses, taken)


def _deduplicated(timeline: Timeline, types: tuple[str, ...], id_field: str) -> Iterator[int]:
    """The positions of these events, once for each id.

    If the gateway and a client both report one, the gateway wins.
    """
    seen_by_server = {getattr(timeline.events[at].payload, id_field) for at in timeline.of(types[0])} - {None}
    seen: set[tuple[object, ...]] = set()
    for position in timeline.of(*types):
        event = timeline.events[position]
        name = getattr(event.payload, id_field)
        report = (name, event.payload.prompt_text, event.payload.response_text)
        if name is None or (report not in seen and (event.event_type == types[0] or name not in seen_by_server)):
            seen.add(report)
            yield position
