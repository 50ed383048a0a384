"""Replies from providers that bend their format, and replies that cannot be read at all."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.upstream import Reply
from workprint.gateway import conversation
from workprint.gateway.formats.chat import CHAT
from workprint.gateway.formats.messages import MESSAGES
from workprint.gateway.formats.responses import RESPONSES
from workprint.synthetic.builder import SessionBuilder

CODE = "".join(f"def step_{n}(values):\n    return sorted(values)[{n}] * {n + 7}\n" for n in range(12))
A, B = '{"path": "a.py"}', '{"path": "b.py"}'


def read_stream(wire, events):
    reply = conversation.Reply()
    for event in events:
        wire.read_event(reply, json.dumps(event).encode())
    return reply


@pytest.mark.parametrize("count", [None, "many", -1, {}, 2**70])
def test_a_malformed_count_or_a_null_index_loses_no_text(count):
    names = ("prompt_tokens", "completion_tokens", "input_tokens", "output_tokens", "total_tokens")
    usage = dict.fromkeys([*names, "prompt_tokens_details"], count)
    block, item = {"type": "text", "text": CODE, "id": None}, {"role": None, "content": [{"text": CODE}]}
    for read, sent in [
        (CHAT.read_whole, {"choices": [{"index": None, "message": {"content": CODE}}], "usage": usage}),
        (CHAT.read_event, {"choices": [{"index": None, "delta": {"content": CODE}}], "usage": usage}),
        (MESSAGES.read_whole, {"content": [block], "usage": usage}),
        (MESSAGES.read_event, {"type": "content_block_delta", "index": None, "delta": {"text": CODE}, "usage": usage}),
        (RESPONSES.read_whole, {"output": [item], "usage": usage}),
        (RESPONSES.read_event, {"type": "response.output_text.delta", "output_index": None, "delta": CODE}),
    ]:
        reply = conversation.Reply()
        read(reply, json.dumps(sent).encode())
        assert (reply.text, reply.tokens(50)) == (CODE, 50 + conversation.estimated_tokens(len(CODE)))


def piece(index, call_id, name, arguments):
    return {"index": index, "id": call_id, "function": {"name": name, "arguments": arguments}}


@pytest.mark.parametrize("index", [0, None])
@pytest.mark.parametrize(
    "pieces",
    [
        [("a", "write", A), ("b", "write", B)],
        [(None, "write", A), (None, "write", B)],
        [("same", "write", A), ("same", "write", B)],
        [("a", "write", A[:5]), (None, None, A[5:]), ("b", "write", ""), (None, None, B)],
        [("a", "write", A[:5]), ("b", "write", B[:5]), ("a", None, A[5:]), ("b", None, B[5:])],
        [("", "write", A[:5]), ("", "write", A[5:]), ("", "write", ""), ("", "write", B)],
        [("a", "write", A[:5]), ("x", None, A[5:]), ("b", "write", B[:5]), ("y", None, B[5:])],
    ],
    ids=["whole", "no-ids", "one-id", "in-pieces", "interleaved", "name-repeated", "new-id-each-piece"],
)
def test_streamed_tool_calls_with_one_index_or_none_stay_apart(index, pieces):
    events = [{"choices": [{"delta": {"tool_calls": [piece(index, *each)]}}]} for each in pieces]
    assert [(call.name, call.arguments) for call in read_stream(CHAT, events).calls] == [("write", A), ("write", B)]


@pytest.mark.parametrize("index", [0, None])
def test_so_do_those_of_a_whole_reply_and_of_the_other_formats(index):
    whole, blocks, items = conversation.Reply(), [], []
    message = {"tool_calls": [piece(index, None, "write", A), piece(index, None, "write", B)]}
    CHAT.read_whole(whole, json.dumps({"choices": [{"message": message}]}).encode())
    for arguments in (A, B):
        call = {"type": "function_call", "name": "write"}
        blocks += [
            {"type": "content_block_start", "index": index, "content_block": {"type": "tool_use", "name": "write"}},
            {"type": "content_block_delta", "index": index, "delta": {"partial_json": arguments}},
        ]
        items += [
            {"type": "response.output_item.added", "output_index": index, "item": call},
            {"type": "response.function_call_arguments.delta", "output_index": index, "delta": arguments},
            {"type": "response.output_item.done", "output_index": index, "item": {**call, "arguments": arguments}},
        ]
    for reply in (
        whole,
        read_stream(MESSAGES, blocks),
        read_stream(RESPONSES, items),
        read_stream(RESPONSES, items[2::3]),
    ):
        assert [(call.name, call.arguments) for call in reply.calls] == [("write", A), ("write", B)]


def integrity_after_pasting(candidate, minutes_later):
    start = datetime.now(UTC) + timedelta(seconds=1)
    built = SessionBuilder(session_id=candidate.id, start=start, files={"main.py": ""})
    events = built.waits(60 * minutes_later).pastes(CODE).saves().events()
    candidate.server.admin.post("/api/events", json={"events": events}).raise_for_status()
    return candidate.server.admin.post(f"/api/sessions/{candidate.id}/score").json()["integrity"]


@pytest.mark.parametrize(
    ("stream", "raw"),
    [
        (False, "<html>" + CODE),
        (False, json.dumps({"answer": CODE})),
        (True, f"data: {json.dumps({'type': 'answer', 'answer': CODE})}\n\n"),
        (True, 'data: {"choices": 5, "type": 5}\n\ndata: [DONE]\n\n'),
    ],
    ids=["not-json", "unknown-shape", "unknown-events", "wrong-types"],
)
def test_a_reply_that_cannot_be_read_is_passed_on_and_noted(candidate, upstream, route, stream, raw):
    upstream.script(Reply(raw=raw))
    assert candidate.ask(route=route, stream=stream, max_tokens=5000, max_output_tokens=5000).text == raw
    assert len(candidate.recorded("ai.capture_partial")) == 1
    assert 5_000_000 - candidate.offer()["tokens_left"] == pytest.approx(5100, abs=100)


@pytest.mark.parametrize("is_read", [True, False])
def test_code_pasted_after_an_unread_reply_is_never_flagged(candidate, upstream, is_read):
    upstream.script("Something else." if is_read else Reply(raw=json.dumps({"answer": CODE})))
    candidate.ask()
    integrity = integrity_after_pasting(candidate, minutes_later=20)
    assert ("suspicious_bulk_paste" in integrity["flags"]) == is_read
    assert any("1 answer from the AI could not be read" in note for note in integrity["notes"]) != is_read


def test_comments_and_empty_events_are_not_unread(candidate, upstream):
    chunk = json.dumps({"choices": [{"delta": {"content": "Hi."}}]})
    upstream.script(Reply(raw=f": PROCESSING\n\ndata:\n\ndata: {chunk}\n\ndata: [DONE]\n\n"))
    candidate.ask(stream=True)
    assert [event["event_type"] for event in candidate.events()] == ["ai.prompt", "ai.response"]
    assert candidate.offer()["tokens_left"] > 5_000_000 - 100
