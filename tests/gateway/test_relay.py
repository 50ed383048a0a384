"""Replies on their way from the provider to the client."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import anthropic
import openai
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.upstream import KEY, Call, Reply
from workprint.gateway import conversation
from workprint.gateway.formats.chat import CHAT
from workprint.gateway.formats.responses import RESPONSES
from workprint.gateway.relay import split_events

ANSWER = "Zoë, try this 🙂\n```python\nprint(1)\n```\n"
WRITE = {"file_path": "main.py", "content": "print('é')\n"}
HELLO = [{"role": "user", "content": "Hello"}]


def test_the_official_clients_stream_in_all_three_formats(candidate, upstream):
    upstream.script(ANSWER, ANSWER, ANSWER)
    chunks = candidate.openai.chat.completions.create(model="m", messages=HELLO, stream=True)
    # Every chunk has a choice, though the gateway asked the provider for one more, with the usage.
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == ANSWER
    with candidate.openai.responses.stream(model="m", input="And now?") as stream:
        assert stream.get_final_response().output_text == ANSWER
    thanks = [{"role": "user", "content": "Thanks"}]
    with candidate.anthropic.messages.stream(model="m", max_tokens=99, messages=thanks) as stream:
        assert "".join(stream.text_stream) == ANSWER

    assert candidate.recorded("ai.prompt", "prompt_text") == ["Hello", "And now?", "Thanks"]
    assert candidate.recorded("ai.response", "response_text") == [ANSWER] * 3
    assert candidate.recorded("ai.response", "provider") == ["openai", "openai", "anthropic"]
    assert candidate.recorded("ai.response", "tokens") == [120] * 3


def test_the_official_clients_list_models_and_count_tokens(candidate):
    assert [model.id for model in candidate.openai.models.list()][-1] == "scripted-large"
    assert [model.id for model in candidate.anthropic.models.list()][-1] == "scripted-large"
    assert candidate.anthropic.messages.count_tokens(model="m", messages=HELLO).input_tokens == 42
    assert candidate.openai.responses.input_tokens.count(model="m", input="Hello").input_tokens == 42
    assert candidate.events() == []


@pytest.mark.parametrize("stream", [True, False])
def test_a_reply_is_in_the_record_with_its_tool_calls_once_the_client_has_it(candidate, upstream, route, stream):
    calls = [Call("Write", WRITE), Call("Bash", {"command": "ls"})]
    upstream.script(Reply(ANSWER, calls))
    answer = candidate.ask(route=route, stream=stream).raise_for_status()
    (prompt,), (response,) = candidate.recorded("ai.prompt"), candidate.recorded("ai.response")
    assert response["response_id"] == answer.headers["x-workprint-response-id"]
    assert (response["prompt_id"], response["response_text"]) == (prompt["prompt_id"], ANSWER)
    assert response["tool_calls"] == [vars(call) for call in calls]
    assert "partial" not in response
    asked, answered = (datetime.fromisoformat(event["timestamp_utc"]) for event in candidate.events())
    assert response["streamed_ms"] == pytest.approx((answered - asked).total_seconds() * 1000, abs=1)


@pytest.mark.parametrize(
    ("read", "sent", "is_whole"),
    [
        (CHAT.read_event, {"choices": [{"delta": {"content": "a"}, "finish_reason": "error"}]}, False),
        (CHAT.read_whole, {"choices": [{"message": {"content": "a"}, "finish_reason": "error"}]}, False),
        (CHAT.read_whole, {"choices": [{"message": {"content": "a"}}]}, True),
        (RESPONSES.read_whole, {"status": "failed", "output": [{"content": "a"}]}, False),
        (RESPONSES.read_whole, {"output": [{"content": "a"}]}, True),
    ],
)
def test_a_reply_that_ends_in_the_providers_error_is_not_whole(read, sent, is_whole):
    reply = conversation.Reply()
    read(reply, json.dumps(sent).encode())
    assert (reply.text, reply.finished) == ("a", is_whole)


def test_a_provider_that_breaks_off_is_an_error_to_the_official_clients(candidate, upstream):
    upstream.script(*[Reply("First line\nnever sent\n", pause_after="First line", crash=True)] * 3)
    with pytest.raises(openai.APIError, match="could not be reached"):
        list(candidate.openai.chat.completions.create(model="m", messages=HELLO, stream=True))
    with pytest.raises(anthropic.APIError, match="could not be reached"):
        list(candidate.anthropic.messages.create(model="m", max_tokens=9, messages=HELLO, stream=True))
    *_, last = candidate.openai.responses.create(model="m", input="Hello", stream=True)
    assert last.type == "response.failed"
    assert candidate.recorded("ai.response", "partial") == [True] * 3


@pytest.mark.parametrize("status", [400, 429, 529])
def test_a_providers_error_passes_through_and_costs_nothing(candidate, upstream, route, status):
    upstream.script(Reply("Not now.", status=status, headers={"retry-after": "7", "openai-organization": "ours"}))
    answer = candidate.ask(route=route, stream=True)
    assert (answer.status_code, answer.json()["error"]["message"]) == (status, "Not now.")
    assert answer.headers["retry-after"] == "7"
    assert "openai-organization" not in answer.headers
    assert candidate.recorded("ai.response") == []
    assert candidate.offer()["tokens_left"] == 5_000_000


def test_a_client_that_retries_has_asked_once(candidate, upstream):
    upstream.script(*[Reply("Busy.", status=429, headers={"retry-after-ms": "1"})] * 2, "Hi.")
    assert candidate.openai.chat.completions.create(model="m", messages=HELLO).choices[0].message.content == "Hi."
    again = [*HELLO, {"role": "assistant", "content": "Hi."}, *HELLO]
    candidate.openai.chat.completions.create(model="m", messages=again)
    assert len(upstream.requests) == 4
    assert [event["event_type"] for event in candidate.events()] == ["ai.prompt", "ai.response"] * 2


def test_each_side_keeps_its_key(candidate, upstream, route):
    upstream.script(Reply(f"Not for {KEY}, or sk-proj-********wxyz.", status=400), Reply(f"Not {KEY}", status=401))
    candidate.http.headers.update({"cookie": "own=1", "openai-project": "another", "anthropic-beta": "some-beta"})
    answer = candidate.ask(route=route)
    assert (answer.status_code, answer.json()["error"]["message"]) == (400, "Not for [key], or [key].")
    assert KEY not in candidate.ask(route=route).text
    sent = upstream.requests[-1].headers
    assert candidate.token not in json.dumps(sent)
    assert sent.keys() & {"cookie", "openai-project", "anthropic-beta"} == {"anthropic-beta"}
    assert KEY not in candidate.server.log.read_text()


def test_the_key_stays_out_of_an_error_in_a_stream_too(candidate, upstream):
    upstream.script(Reply("Begun\n", error=f"The key {KEY} has expired."))
    said = candidate.ask(route="messages", stream=True).text
    assert "The key [key] has expired." in said
    assert candidate.recorded("ai.response", "partial") == [True]


def test_a_reply_with_no_usage_is_charged_by_its_size(candidate, upstream, route):
    upstream.script(Reply("x" * 4000, usage=None))
    candidate.ask("y" * 4000, route, stream=True)
    assert candidate.recorded("ai.response", "tokens") == [pytest.approx(2000, abs=50)]


@given(st.lists(st.text("ab é:", min_size=1), max_size=6), st.sampled_from(["\n", "\r\n"]), st.integers(1, 9))
def test_events_come_out_whole_however_the_network_cuts_them(texts, line_end, size):
    events = [f"event: x{line_end}data: {text}{line_end * 2}".encode() for text in texts]
    stream = b"".join(events)

    async def parts():
        for start in range(0, len(stream), size):
            yield stream[start : start + size]

    async def gathered():
        return [event async for some in split_events(parts()) for event in some]

    # On its own thread, because Playwright may have an event loop running on this one.
    with ThreadPoolExecutor() as thread:
        assert thread.submit(asyncio.run, gathered()).result() == events
