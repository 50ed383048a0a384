"""Who may use the gateway, for what, and how much."""

import json
from contextlib import ExitStack

import openai
import pytest

from tests.support.upstream import Call, Reply
from workprint.gateway.admission import MAX_PARTS, MAX_PROMPT_CHARS, MAX_REQUEST_BYTES
from workprint.gateway.runtime import MAX_REQUESTS_PER_SESSION


def refusal(answer):
    return answer.status_code, answer.json()["error"]["message"]


def test_the_key_is_an_open_sessions_own_token(candidate, upstream, route):
    for token, status in [(None, 401), ("wp_unknown", 401), (candidate.server.token, 403)]:
        assert candidate.server.client(token).post(f"/ai/v1/{route}", json={"model": "m"}).status_code == status
    candidate.http.post(f"/api/sessions/{candidate.id}/status", json={"status": "invalid"}).raise_for_status()
    assert refusal(candidate.ask(route=route)) == (403, "This session has ended, and its use of AI with it.")
    assert upstream.requests == []


def test_a_task_may_allow_one_provider_or_none(new_candidate, upstream):
    without = new_candidate(allowed_ai_providers=[])
    assert refusal(without.ask()) == (403, "This task is done without AI.")
    assert (without.offer()["models"], without.offer()["problem"]) == ([], "This task is done without AI.")
    only = new_candidate(allowed_ai_providers=["Anthropic"])
    assert refusal(only.ask()) == (403, "This task allows AI from Anthropic only, and not from openai.")
    assert upstream.requests == []
    assert only.ask(route="messages").is_success
    assert {model["api"] for model in only.offer()["models"]} == {"anthropic"}


def test_a_task_may_list_its_models(new_candidate, upstream):
    candidate = new_candidate(allowed_models=["claude-small", "small"])
    assert refusal(candidate.ask(model="large")) == (403, "This task does not allow large. Use claude-small or small.")
    assert [model.id for model in candidate.openai.models.list()] == ["claude-small", "small"]
    assert candidate.offer()["agent_models"] == {"openai": "small", "anthropic": "claude-small"}
    assert upstream.requests == []
    assert candidate.ask(model="small").is_success


def test_with_no_list_the_offer_is_the_providers_chat_models(candidate, upstream):
    assert [model["id"] for model in candidate.offer()["models"]] == ["scripted-small", "scripted-large"] * 2
    assert candidate.offer()["agent_models"] == {"openai": "scripted-small", "anthropic": "scripted-small"}
    upstream.models = ["gpt-5.5", "claude-opus-5-6"]
    assert candidate.offer()["agent_models"] == {}


def test_a_spent_budget_is_refused_once_and_not_retried(new_candidate, upstream):
    candidate = new_candidate(ai_token_budget=2000)
    upstream.script(*[Reply("Noted.", usage=(20, 640))] * 3)
    for route in ("chat/completions", "responses", "messages"):
        assert candidate.ask(route=route, stream=True).is_success
    with pytest.raises(openai.RateLimitError, match="used its 2,000 AI tokens") as raised:
        candidate.openai.responses.create(model="m", input="More")
    assert raised.value.request.headers["x-stainless-retry-count"] == "0"
    assert len(upstream.requests) == 3
    assert new_candidate(ai_token_budget=2000).ask().is_success


def test_a_session_has_only_so_many_requests_under_way(candidate, new_candidate, upstream):
    slow = Reply("Wait\nfor it\n", pause_after="Wait")
    upstream.script(*[slow] * MAX_REQUESTS_PER_SESSION)
    with ExitStack() as stack:
        answers = [stack.enter_context(candidate.streaming("messages")) for _ in range(MAX_REQUESTS_PER_SESSION)]
        assert candidate.ask().status_code == 429
        assert new_candidate().ask().is_success
        slow.resume.set()
        assert all(b"message_stop" in answer.read() for answer in answers)
    assert candidate.ask().is_success


@pytest.mark.parametrize(
    ("body", "status", "says"),
    [
        (b"not json", 400, "not valid"),
        (b'{"messages": []}', 400, "missing required field `model`"),
        (b'{"model": 5}', 400, "`$.model`"),
        (b'{"model": "m", "messages": 5, "input": 5}', 400, "Expected `"),
        (b'{"model": "m", "messages": [], "x": ' + b"[" * 50_000 + b"]" * 50_000 + b"}", 400, "not valid"),
        (b'{"model": "m", "messages": [' + b"{}," * MAX_PARTS + b"{}]}", 400, "parts"),
        (b" " * (MAX_REQUEST_BYTES + 1), 413, "32 MiB"),
    ],
    ids=["text", "no-model", "numbered-model", "no-list", "deep", "wide", "large"],
)
def test_a_bad_request_is_told_why_and_goes_no_further(candidate, upstream, route, body, status, says):
    answered, message = refusal(candidate.http.post(f"/ai/v1/{route}", content=body))
    assert (answered, says in message, upstream.requests) == (status, True, []), message


def test_a_reply_nested_past_the_records_limit_leaves_the_session_readable(candidate, upstream):
    upstream.script(Reply("Deep.", [Call("Tool", json.loads('{"a":' * 200 + "1" + "}" * 200))]))
    assert candidate.ask(route="messages", stream=True).is_success
    assert candidate.recorded("ai.response", "response_text") == ["Deep."]
    assert candidate.server.admin.post(f"/api/sessions/{candidate.id}/score").is_success


def test_a_prompt_longer_than_any_model_takes_is_refused(candidate):
    assert refusal(candidate.ask("x" * (MAX_PROMPT_CHARS + 1)))[0] == 413
    assert candidate.events() == []


def test_a_response_made_in_the_background_is_refused(candidate):
    assert "background" in refusal(candidate.ask(route="responses", background=True))[1]
