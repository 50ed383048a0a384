"""Providers as their own documentation sets them up, and what a candidate is told when one is set up wrongly."""

import re

import pytest

from tests.support.parts import free_port
from tests.support.server import serving
from tests.support.upstream import KEY, Reply
from workprint.contract.settings import Settings
from workprint.gateway.errors import BUSY, TRY_AGAIN, UNAVAILABLE
from workprint.gateway.upstreams import find_upstream, upstream_problem

AZURE, FOUNDRY = "https://acme.openai.azure.com", "https://acme.services.ai.azure.com"
GEMINI = "https://generativelanguage.googleapis.com/v1beta/openai"
FOR_ADMINS = re.compile(
    r"WORKPRINT_|admin|restart|base URL|/api/|workprint |Bearer|Error\b|billing|API key|server's log"
)


def sentence(answer):
    message = answer.json()["error"]["message"]
    assert not FOR_ADMINS.search(message), message
    return message


@pytest.mark.parametrize(
    ("api", "written", "used"),
    [
        *[("openai", f"http://localhost:11434{end}", "http://localhost:11434/v1") for end in ("", "/", "/v1", "/v1/")],
        ("openai", "http://[::1]:8000", "http://[::1]:8000/v1"),
        ("openai", f"{AZURE}/", f"{AZURE}/openai/v1"),
        ("openai", f"{AZURE}/openai/v1/", f"{AZURE}/openai/v1"),
        ("openai", f"{AZURE}/openai/responses?api-version=2025-04-01-preview", f"{AZURE}/openai/v1"),
        ("openai", f"{AZURE}/openai/deployments/ours/chat/completions?api-version=2024-10-21", f"{AZURE}/openai/v1"),
        ("openai", f"{FOUNDRY}/api/projects/hiring", f"{FOUNDRY}/openai/v1"),
        ("openai", "https://openrouter.ai/api/v1", "https://openrouter.ai/api/v1"),
        ("openai", f"{GEMINI}/", GEMINI),
        ("anthropic", "https://api.anthropic.com", "https://api.anthropic.com/v1"),
        ("anthropic", f"{FOUNDRY}/anthropic/", f"{FOUNDRY}/anthropic/v1"),
        ("anthropic", f"{FOUNDRY}/anthropic/v1/messages", f"{FOUNDRY}/anthropic/v1"),
        ("anthropic", "https://openrouter.ai/api", "https://openrouter.ai/api/v1"),
        ("anthropic", "https://proxy.example/anthropic", "https://proxy.example/anthropic/v1"),
    ],
)
def test_a_base_url_works_as_its_provider_documents_it(api, written, used):
    assert find_upstream(Settings(**{f"{api}_base_url": written}), api).base_url == used


def test_an_azure_deployment_in_the_address_is_the_model():
    settings = Settings(openai_base_url=f"{AZURE}/openai/deployments/ours")
    assert (find_upstream(settings, "openai").model, upstream_problem(settings)) == ("ours", None)


@pytest.mark.parametrize(
    ("address", "headers"),
    [
        ("https://api.anthropic.com", {"x-api-key": KEY}),
        (f"{FOUNDRY}/anthropic", {"x-api-key": KEY}),
        ("https://openrouter.ai/api", {"x-api-key": KEY, "authorization": f"Bearer {KEY}"}),
        ("http://vllm.internal:8000", {"x-api-key": KEY, "authorization": f"Bearer {KEY}"}),
    ],
)
def test_the_anthropic_route_sends_the_key_as_its_server_takes_it(address, headers):
    assert (
        find_upstream(Settings(anthropic_base_url=address, anthropic_api_key=KEY), "anthropic").credentials == headers
    )


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({}, "Set WORKPRINT_OPENAI_BASE_URL"),
        ({"anthropic_api_key": "a-key-alone"}, "WORKPRINT_ANTHROPIC_BASE_URL"),
        ({"openai_base_url": "localhost:11434"}, "must look like"),
        ({"openai_base_url": "http://localhost/v1", "openai_api_key": "“quoted”"}, "WORKPRINT_OPENAI_API_KEY"),
        ({"anthropic_base_url": f"{FOUNDRY}/anthropic"}, "Name yours in WORKPRINT_ANTHROPIC_MODEL"),
    ],
)
def test_the_doctor_names_a_provider_that_is_half_set(settings, says):
    assert says in upstream_problem(Settings(**settings))


@pytest.mark.parametrize(
    ("listed", "default"),
    [
        (["gpt-live-1", "gpt-5.5-pro", "not-yet-invented", "gpt-5.5"], "gpt-5.5"),
        (["bge-m3:latest", "all-minilm:latest", "llama-guard3:8b", "qwen3:8b"], "qwen3:8b"),
        (["models/aqa", "models/veo-3.0-generate-001", "models/gemini-2.5-pro"], "models/gemini-2.5-pro"),
        ([{"id": "qwen/paint", "architecture": {"output_modalities": ["image"]}}, "acme/own"], "acme/own"),
    ],
)
def test_the_default_model_is_one_that_chats(candidate, upstream, listed, default):
    upstream.models = listed
    assert candidate.offer()["models"][0]["id"] == default


def test_a_provider_with_no_chat_model_is_the_admins_problem(candidate, upstream):
    upstream.models = ["whisper-1"]
    assert candidate.offer()["problem"] == UNAVAILABLE
    assert "name a model in WORKPRINT_OPENAI_MODEL" in candidate.server.log.read_text()


def test_with_no_provider_the_remedy_goes_to_the_log(new_candidate, server, route):
    candidate = new_candidate(server)
    answer = candidate.ask(route=route)
    assert (answer.status_code, "not available in this session" in sentence(answer)) == (404, True)
    assert candidate.offer()["problem"] == "There is no AI in this session. Carry on without it."
    assert "Set WORKPRINT_OPENAI_BASE_URL" in server.log.read_text()
    assert candidate.events() == []


@pytest.mark.slow
def test_a_provider_that_is_down_costs_nothing(new_candidate, tmp_path):
    with serving(tmp_path, anthropic_base_url=f"http://127.0.0.1:{free_port()}", anthropic_model="own") as server:
        candidate = new_candidate(server)
        answer = candidate.ask(route="messages")
        assert (answer.status_code, sentence(answer)) == (502, TRY_AGAIN)
        assert "WORKPRINT_ANTHROPIC_BASE_URL failed: ConnectError" in server.log.read_text()
        assert candidate.offer()["models"] == [{"api": "anthropic", "provider": "anthropic", "id": "own"}]
        assert candidate.offer()["tokens_left"] == 5_000_000


@pytest.mark.parametrize(
    ("status", "said", "shown"),
    [
        (401, "Incorrect API key provided.", UNAVAILABLE),
        (402, "Insufficient credits.", UNAVAILABLE),
        (403, "Project does not have access.", UNAVAILABLE),
        (400, "Your credit balance is too low. Go to Plans & Billing.", UNAVAILABLE),
        (429, "You exceeded your current quota, please check your plan and billing details.", UNAVAILABLE),
        (429, "Rate limit reached in organization org-ours.", BUSY),
    ],
)
def test_trouble_with_the_employers_account_is_logged_and_not_shown(candidate, upstream, status, said, shown):
    upstream.script(Reply(said, status=status))
    assert sentence(candidate.ask()) == shown
    assert said in candidate.server.log.read_text()
    assert candidate.offer()["tokens_left"] == 5_000_000


def test_a_redirect_is_not_followed(candidate, upstream):
    upstream.script(Reply(status=307, headers={"location": f"{upstream.url}/chat/completions"}))
    assert (sentence(candidate.ask()), len(upstream.requests)) == (UNAVAILABLE, 1)
    assert "Correct WORKPRINT_OPENAI_BASE_URL" in candidate.server.log.read_text()


@pytest.mark.parametrize("token", [None, "wp_unknown"])
def test_a_tool_without_the_sessions_key_is_not_told_to_sign_in(gateway, token):
    assert "not connected to your session" in sentence(gateway.client(token).get("/ai/v1/offer"))
