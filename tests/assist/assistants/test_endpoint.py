import asyncio
from contextlib import aclosing

import pytest

from tests.support.assist_endpoint import endpoint, event, streamed
from tests.support.parts import free_port
from workprint.assist.assistants.endpoint import Endpoint
from workprint.assist.assistants.protocol import Crashed, Request


def ask(url):
    async def reply():
        async with aclosing(Endpoint(url, "seer", {"temperature": 0}, "sk-secret")) as assistant:
            return "".join([text async for text in assistant.stream(Request("Look.", b"png", "Done."))])

    return asyncio.run(reply())


def test_it_sends_a_streaming_vision_request_past_any_proxy(monkeypatch):
    for name in ("http_proxy", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    with endpoint(lambda _: streamed("state: Amber")) as (url, requests):
        assert ask(url) == "state: Amber"
    assert (requests[0]["path"], requests[0]["headers"]["Authorization"]) == (
        "/v1/chat/completions",
        "Bearer sk-secret",
    )
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}}
    text = {"type": "text", "text": "Look.\nThe reply to your last action: Done."}
    messages = [{"role": "user", "content": [picture, text]}]
    assert requests[0]["body"] == {"model": "seer", "stream": True, "temperature": 0, "messages": messages}


def test_comments_usage_and_a_missing_done_are_taken_in_stride():
    parts = [
        ": alive\r\n\r\n",
        "data:\n\n",
        event("hi"),
        event(finish="length"),
        'data:{"choices": [], "usage": {}}\n\n',
    ]
    with endpoint(lambda _: (200, parts)) as (url, _):
        assert ask(url) == "hi"


@pytest.mark.parametrize(
    ("status", "parts", "complaint"),
    [
        (401, ["Wrong key sk-secret"], r"401: Wrong key \[key\]"),
        (429, ["Slow down"], "429"),
        (200, [event("state")], "cut off"),
        (200, ['{"choices": [{"message": {"content": "hi"}}]}'], "not a stream"),
        (200, ['data: {"error": {"message": "overloaded"}}\n\n'], "overloaded"),
        (200, ["data: <html>\n\n"], "not a chat completion"),
    ],
)
def test_each_way_of_failing_is_a_crash_and_is_not_retried(status, parts, complaint):
    with endpoint(lambda _: (status, parts)) as (url, requests), pytest.raises(Crashed, match=complaint):
        ask(url)
    assert len(requests) == 1
