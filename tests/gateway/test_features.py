"""What a request may have the provider do, unless its task allows more."""

import pytest

from tests.support.hiring import TASK, invite, join
from tests.support.server import serving

FUNCTION = {"type": "function", "name": "read"}
ADDRESS = "https://files.invalid/a.png"
SIDE_REQUEST = {"x-claude-code-session-id": "one"}

OPTIONS = [
    ("web_search", "chat/completions", "web_search_options", {}),
    ("mcp", "messages", "mcp_servers", [{"type": "url", "url": ADDRESS, "name": "a"}]),
    ("store", "chat/completions", "store", True),
    ("store", "responses", "store", True),
    ("priority", "responses", "service_tier", "priority"),
    ("priority", "chat/completions", "service_tier", "fast"),
    ("priority", "messages", "speed", "fast"),
]
TOOLS = [
    ("web_search", "responses", {"type": "web_search"}),
    ("web_search", "messages", {"type": "web_search_20250305", "name": "web_search"}),
    ("web_search", "chat/completions", {"type": "openrouter:web_search"}),
    ("web_fetch", "messages", {"type": "web_fetch_20250910", "name": "web_fetch"}),
    ("mcp", "responses", {"type": "mcp", "server_url": ADDRESS}),
    ("other_tools", "responses", {"type": "shell", "environment": {"type": "container_auto"}}),
    ("other_tools", "messages", {"type": "advisor_20260301", "name": "advisor", "model": "large"}),
    ("other_tools", "chat/completions", {"type": "not_yet_invented"}),
]


@pytest.mark.parametrize(("feature", "route", "name", "value"), OPTIONS)
def test_an_option_is_dropped_unless_the_task_allows_it(new_candidate, upstream, feature, route, name, value):
    for features in ([], [feature]):
        assert new_candidate(allowed_ai_features=features).ask(route=route, **{name: value}).is_success
    assert [request.body.get(name) == value for request in upstream.requests] == [False, True]


@pytest.mark.parametrize(("feature", "route", "tool"), TOOLS)
def test_a_providers_tool_is_dropped_unless_the_task_allows_it(new_candidate, upstream, feature, route, tool):
    for features in ([], [feature]):
        assert new_candidate(allowed_ai_features=features).ask(route=route, tools=[tool, FUNCTION]).is_success
    assert [request.body["tools"] for request in upstream.requests] == [[FUNCTION], [tool, FUNCTION]]


def test_a_request_that_only_searches_is_told_why_not(candidate, upstream):
    for answer in (
        candidate.ask(route="messages", tools=[{"type": "web_search_20250305", "name": "web_search"}]),
        candidate.ask(model="openai/gpt-5.5:online"),
        candidate.ask(model="gpt-4o-search-preview"),
    ):
        assert answer.json()["error"]["message"] == "This task does not let the AI search the web."
    assert upstream.requests == []


def test_a_tool_cannot_be_added_in_the_middle_of_a_conversation(candidate, upstream):
    added = {"type": "additional_tools", "role": "developer", "tools": [{"type": "web_search"}, FUNCTION]}
    candidate.ask(route="responses", input=[added])
    assert upstream.requests[-1].body["input"][0]["tools"] == [FUNCTION]
    addition = {"type": "tool_addition", "tool": {"definition": {"type": "web_fetch_20250910", "name": "web_fetch"}}}
    assert candidate.ask([addition], "messages").status_code == 403


@pytest.mark.parametrize(
    ("feature", "route", "block"),
    [
        ("web_fetch", "chat/completions", {"type": "image_url", "image_url": {"url": ADDRESS}}),
        ("web_fetch", "chat/completions", {"image_url": ADDRESS}),
        ("web_fetch", "responses", {"type": "input_file", "file_url": ADDRESS}),
        ("web_fetch", "messages", {"type": "tool_result", "content": [{"type": "image", "source": {"url": ADDRESS}}]}),
        ("store", "messages", {"type": "document", "source": {"type": "file", "file_id": "file_1"}}),
    ],
)
def test_an_attachment_that_is_not_in_the_request_needs_permission(new_candidate, upstream, feature, route, block):
    assert (new_candidate().ask([block], route).status_code, upstream.requests) == (403, [])
    assert new_candidate(allowed_ai_features=[feature]).ask([block], route).is_success


def test_an_address_in_a_tool_call_is_no_attachment(candidate):
    call = {"type": "tool_use", "id": "a", "name": "Save", "input": {"type": "image", "url": ADDRESS}}
    assert candidate.ask([call], "messages").is_success


def test_a_response_is_stored_and_continued_only_where_allowed(new_candidate, upstream):
    plain, storing, other = new_candidate(), *(new_candidate(allowed_ai_features=["store"]) for _ in range(2))
    ids = [each.ask(route="responses").json()["id"] for each in (plain, storing)]
    assert [request.body.get("store") for request in upstream.requests] == [False, None]
    assert plain.ask(route="responses", previous_response_id=ids[0]).status_code == 403
    assert storing.ask(route="responses", previous_response_id=ids[1]).is_success
    assert other.ask(route="responses", previous_response_id=ids[1]).status_code == 400


def test_fields_that_choose_another_model_are_not_forwarded(candidate, upstream, route):
    candidate.ask(route=route, models=["large"], fallbacks=[{"model": "large"}], extra_body={"model": "large"})
    assert "large" not in str(upstream.requests[-1].body)


def test_a_tasks_features_reach_its_sessions(gateway):
    task = TASK | {"task.toml": TASK["task.toml"] + '[ai]\nfeatures = ["web_search"]\n'}
    assert join(gateway, invite(gateway, task=task)).json()["manifest"]["allowed_ai_features"] == ["web_search"]


@pytest.mark.slow
def test_a_model_that_the_server_names_is_the_only_one_served(new_candidate, upstream, tmp_path):
    with serving(tmp_path, **upstream.settings(), openai_model="small", anthropic_model="claude-small") as server:
        candidate = new_candidate(server)
        for route in ("chat/completions", "responses", "messages", "messages/count_tokens"):
            assert candidate.ask(route=route, model="large").is_success
        assert [request.body["model"] for request in upstream.requests] == ["small"] * 2 + ["claude-small"] * 2
        assert candidate.recorded("ai.response", "model") == ["small", "small", "claude-small"]
        assert [model.id for model in candidate.openai.models.list()] == ["small"]
        assert new_candidate(server, allowed_models=["large"]).ask(model="large").json()["model"] == "large"


def test_an_agents_side_request_gets_a_model_that_the_task_lists(new_candidate, upstream):
    candidate = new_candidate(allowed_models=["gpt-5.5", "claude-large"])
    candidate.http.headers.update(SIDE_REQUEST)
    assert candidate.ask("Write a title", "messages", model="claude-haiku").json()["model"] == "claude-large"


def test_aiders_temperature_is_left_out(candidate, upstream):
    for system in ("Act as an expert software developer.", "Be brief."):
        candidate.ask(route="messages", system=system, temperature=0)
    assert [request.body.get("temperature") for request in upstream.requests] == [None, 0]
