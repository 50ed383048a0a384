"""Who may use the gateway, for what, and how much."""

import json
from contextlib import ExitStack

import openai
import pytest

from tests.support.parts import free_port
from tests.support.server import serving
from tests.support.upstream import Call, Reply
from workprint.contract.settings import Settings
from workprint.gateway.admission import MAX_PARTS, MAX_PROMPT_CHARS, MAX_REQUEST_BYTES
from workprint.gateway.traffic import MAX_REQUESTS_PER_SESSION
from workprint.gateway.upstreams import find_upstream, upstream_problem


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
    upstream.models = ["whisper-1"]
    assert "WORKPRINT_OPENAI_MODEL" in candidate.offer()["problem"]


def test_a_spent_budget_is_refused_once_and_not_retried(new_candidate, upstream):
    candidate = new_candidate(ai_token_budget=300)
    for route in ("chat/completions", "responses", "messages"):
        assert candidate.ask(route=route, stream=True).is_success
    with pytest.raises(openai.RateLimitError, match="used its 300 AI tokens") as raised:
        candidate.openai.responses.create(model="m", input="More")
    assert raised.value.request.headers["x-stainless-retry-count"] == "0"
    assert len(upstream.requests) == 3
    assert new_candidate(ai_token_budget=300).ask().is_success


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
        (b'{"messages": []}', 400, "names no `model`"),
        (b'{"model": 5}', 400, "`model` is not valid"),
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


def test_with_no_provider_set_it_says_how_to_set_one(new_candidate, server, route):
    candidate = new_candidate(server)
    status, message = refusal(candidate.ask(route=route))
    assert (status, "_BASE_URL" in message) == (404, True)
    assert "WORKPRINT_OPENAI_BASE_URL" in candidate.offer()["problem"]
    assert candidate.events() == []


def test_a_provider_that_is_down_is_named_as_the_cause(new_candidate, tmp_path):
    with serving(tmp_path, anthropic_base_url=f"http://127.0.0.1:{free_port()}", anthropic_model="own") as server:
        candidate = new_candidate(server)
        assert candidate.offer()["models"] == [{"api": "anthropic", "provider": "anthropic", "id": "own"}]
        status, message = refusal(candidate.ask(route="messages"))
        assert (status, "AI provider (ConnectError)" in message) == (502, True)


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({}, "Set WORKPRINT_OPENAI_BASE_URL"),
        ({"anthropic_api_key": "a-key-alone"}, "WORKPRINT_ANTHROPIC_BASE_URL"),
        ({"openai_base_url": "localhost:11434"}, "must look like"),
        ({"openai_base_url": "http://localhost/v1", "openai_api_key": "“quoted”"}, "WORKPRINT_OPENAI_API_KEY"),
    ],
)
def test_the_doctor_names_a_provider_that_is_half_set(settings, says):
    assert says in upstream_problem(Settings(**settings))


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/"])
def test_a_base_url_works_as_people_write_it(ending):
    settings = Settings(openai_base_url=f"http://localhost:11434{ending}")
    assert (find_upstream(settings, "openai").base_url, upstream_problem(settings)) == (
        "http://localhost:11434/v1",
        None,
    )
