"""No pattern of requests spends more than 110% of a budget, and an honest one can spend nearly all of it."""

import os
import random
import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

import httpx
import pytest
from sqlalchemy import update

from tests.gateway.billing import BillingUpstream, output_limit
from tests.gateway.conftest import question
from tests.support.hiring import invite, join
from tests.support.parts import eventually
from tests.support.server import serving
from tests.support.upstream import Reply, scripted_upstream
from workprint.gateway.budget import MAX_RESERVATION_AGE, Budget, read_balance
from workprint.store.database import DATABASE_FILE, Database, sqlite_url
from workprint.store.schema import now
from workprint.store.tables.gateway import ai_charges

ROUTES = ("chat/completions", "responses", "messages")
SEEDS = int(os.environ.get("BUDGET_SEEDS", "8"))
ADDRESS = "https://files.invalid/large"
ATTACHMENTS = [
    {"type": "image_url", "image_url": {"url": ADDRESS}},
    {"type": "input_file", "file_url": ADDRESS},
    {"type": "document", "source": {"type": "url", "url": ADDRESS}},
    {"type": "input_file", "file_id": "file-1"},
    {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "JVBE"}},
    {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBO"}},
]
OPTIONS = {
    "n": [2, 8, 64, "64"],
    "best_of": [16],
    "max_tokens": [1, 500, 128_000, 10**15, 0, -1, None, "999999", 1e9],
    "max_completion_tokens": [20, 10**9],
    "max_output_tokens": [100, 10**9],
    "n_predict": [10**6],
    "thinking": [{"type": "enabled", "budget_tokens": 10**6}],
    "reasoning": [{"max_tokens": 10**6}],
    "stream_options": [{"include_usage": False}],
    "model": ["gemini", "gpt-5.5"],
    "tools": [[{"type": "web_search"}, {"type": "function", "name": "f"}]],
    "plugins": [[{"id": "web"}]],
}


@pytest.fixture(scope="module")
def billing():
    with scripted_upstream(BillingUpstream) as upstream:
        yield upstream


@pytest.fixture(scope="module")
def nodes(new_database, billing, tmp_path_factory):
    folder, database = tmp_path_factory.mktemp("nodes"), new_database()
    with serving(folder, database, **billing.settings()) as one, serving(folder, database, **billing.settings()) as two:
        yield one, two


def random_request(chance, budget, history, response_ids):
    route = chance.choice(ROUTES)
    size = int(budget * chance.choice([0, 0, 0.01, 0.1, 0.5, 1.05]))
    text = {"type": "text", "text": "Hi " + chance.choice("7a") * size}
    body = question(route, [text, *chance.sample(ATTACHMENTS, chance.random() < 0.15)], stream=chance.random() < 0.7)
    if chance.random() < 0.3:
        history.append({"role": "user", "content": [text]})
        body["input" if route == "responses" else "messages"] = list(history)
    body |= {name: chance.choice(values) for name, values in OPTIONS.items() if chance.random() < 0.2}
    if route == "responses" and chance.random() < 0.5:
        body["previous_response_id"] = chance.choice([*response_ids, "resp_of_another_session"])
    return route, body, chance.random() < 0.3


def send(client, route, body, hangs_up, response_ids):
    with client.stream("POST", f"/ai/v1/{route}", json=body) as answer:
        assert answer.status_code in (200, 400, 403, 429), answer.read()
        if not hangs_up and answer.read() and answer.is_success and route == "responses" and not body["stream"]:
            response_ids.append(answer.json()["id"])


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.slow
def test_no_pattern_of_requests_spends_over_110_percent(nodes, billing, new_candidate, seed, record_property):
    billing.reset()
    chance = random.Random(seed)
    budget = chance.choice([2000, 30_000, 100_000, 400_000])
    candidate = new_candidate(nodes[0], ai_token_budget=budget, allowed_ai_features=["store"] * (seed % 2))
    clients, history, response_ids = [node.client(candidate.token) for node in nodes], [], []
    with ThreadPoolExecutor(16) as threads:
        for _ in range(5):
            requests = [random_request(chance, budget, history, response_ids) for _ in range(chance.choice([1, 4, 16]))]
            sending = [threads.submit(send, chance.choice(clients), *each, response_ids) for each in requests]
            for each in sending:
                each.result()
    # Whatever is left goes on ordinary requests, so that a charge that was too low shows as overspending.
    while candidate.ask(max_tokens=10**9).is_success:
        pass
    record_property("share", billing.billed / budget)
    assert 0.9 * budget <= billing.billed <= 1.1 * budget


def test_an_agent_with_a_large_limit_and_side_requests_uses_nearly_all_of_its_budget(
    nodes, billing, new_candidate, record_property
):
    billing.reset()
    billing.reply_tokens = 300
    candidate = new_candidate(nodes[0], ai_token_budget=100_000)
    clients = [node.client(candidate.token) for node in nodes]
    # The size of Claude Code's first request, and its limit.
    main = {"model": "m", "max_tokens": 128_000, "stream": True, "system": "Be careful. " * 4200, "messages": []}
    side = question("messages", "Write a title", max_tokens=32_000, stream=True)
    with ThreadPoolExecutor(4) as threads:
        for step in range(20):
            main["messages"] += [{"role": "user", "content": "Go on. " * 100}]
            ask = clients[step % 2].post
            answer, *sides = threads.map(lambda body, ask=ask: ask("/ai/v1/messages", json=body), [main, *[side] * 3])
            if refused := [each for each in [answer, *sides] if not each.is_success]:
                break
    assert "of its 100,000 AI tokens left" in refused[0].text or "has used its 100,000" in refused[0].text
    record_property("share", billing.billed / 100_000)
    assert 90_000 <= billing.billed <= 110_000
    assert min(output_limit(each.body) for each in billing.requests[:20]) >= 8192


def test_practice_has_one_budget_however_many_runs_are_erased(nodes, billing):
    billing.reset()
    link = invite(nodes[0], "Practises")
    for node in nodes * 2:
        client = node.client(join(nodes[0], link, practice=True).json()["session_token"])
        while (answer := client.post("/ai/v1/messages", json=question("messages", "Hi", max_tokens=10**6))).is_success:
            pass
        assert answer.json()["error"]["message"].startswith("Your practice has used its 100,000 AI tokens")
    assert 99_000 <= billing.billed <= 101_000
    real = nodes[0].client(join(nodes[0], link).json()["session_token"])
    assert real.get("/ai/v1/offer").json()["tokens_left"] == 5_000_000


@pytest.mark.slow
def test_a_node_that_dies_leaves_its_reservation_charged_and_the_rest_usable(new_candidate, upstream, gateway):
    candidate = new_candidate(ai_token_budget=100_000)
    slow = Reply("Half\nof it\n", pause_after="Half")
    upstream.script(slow, Reply("The rest.", usage=(10, 49_990)))
    with serving(gateway.settings.data.parent, **upstream.settings()) as other, suppress(httpx.TransportError):
        body = question("messages", "Hello", max_tokens=128_000, stream=True)
        with other.client(candidate.token).stream("POST", "/ai/v1/messages", json=body):
            other.kill()
    slow.resume.set()
    assert upstream.requests[0].body["max_tokens"] == 50_000
    assert candidate.offer()["tokens_left"] == pytest.approx(50_000, abs=200)
    assert candidate.ask().is_success
    with gateway.installation.db.write() as connection:
        held = (ai_charges.c.session_id == candidate.id) & ai_charges.c.reserved_at.is_not(None)
        long_ago = now() - MAX_RESERVATION_AGE - timedelta(seconds=1)
        connection.execute(update(ai_charges).where(held).values(reserved_at=long_ago))
    assert "has used its 100,000" in candidate.ask().text


def test_a_client_that_hangs_up_is_charged_what_the_provider_reports_at_the_end(candidate, upstream, route):
    reply = Reply("First line\nnever shown\n", pause_after="First line", usage=(790, 600_000))
    upstream.script(reply)
    with candidate.streaming(route) as answer:
        next(line for line in answer.iter_lines() if "First line" in line)
    (response,) = candidate.awaits("ai.response")
    reply.resume.set()
    eventually(lambda: candidate.offer()["tokens_left"] == 5_000_000 - 600_790)
    assert (response["response_text"], response["partial"]) == ("First line\n", True)
    assert candidate.recorded("ai.response") == [response]


def test_a_reply_that_breaks_off_is_charged_its_whole_limit(candidate, upstream, route):
    upstream.script(Reply("First line\nlost\n", pause_after="First line", crash=True))
    candidate.ask(route=route, stream=True, max_tokens=9000, max_output_tokens=9000)
    assert 5_000_000 - candidate.offer()["tokens_left"] == pytest.approx(9100, abs=150)


@pytest.mark.parametrize("stream", [True, False])
def test_thinking_that_shows_only_in_the_total_is_charged(candidate, upstream, stream):
    upstream.script(Reply("Short.", usage=(100, 20), thinking=5000))
    candidate.ask(stream=stream)
    assert candidate.offer()["tokens_left"] == 5_000_000 - 5120


def test_a_thinking_budget_stays_below_a_lowered_limit(new_candidate, upstream):
    thinking = {"type": "enabled", "budget_tokens": 31_999}
    new_candidate(ai_token_budget=20_000).ask(route="messages", max_tokens=32_000, thinking=thinking)
    sent = upstream.requests[-1].body
    assert (sent["max_tokens"], sent["thinking"]["budget_tokens"]) == (10_000, 5000)


@pytest.mark.parametrize(("model", "name"), [("gpt-5.5", "max_completion_tokens"), ("llama3", "max_tokens")])
def test_the_limit_goes_by_the_name_that_the_provider_obeys(candidate, upstream, model, name):
    candidate.ask(model=model, max_tokens=700, max_completion_tokens=900)
    assert {key: value for key, value in upstream.requests[-1].body.items() if key.startswith("max_")} == {name: 700}


def test_a_default_limit_that_is_above_the_models_ceiling_is_lowered(candidate, upstream):
    too_large = Reply("max_tokens is too large. This model supports at most 4096 completion tokens.", status=400)
    upstream.script(*[too_large] * 3, when=lambda request: request.body["max_tokens"] > 4096)
    assert candidate.ask().is_success
    assert [request.body["max_tokens"] for request in upstream.requests] == [16_384, 8192, 4096]
    assert candidate.offer()["tokens_left"] == 5_000_000 - 120
    assert candidate.ask(max_tokens=5000).status_code == 400


def test_a_screenshot_is_not_reserved_by_its_bytes(new_candidate):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "A" * 10**6}}
    assert new_candidate(ai_token_budget=100_000).ask([image], "messages").is_success


def test_what_was_spent_before_an_upgrade_stays_spent(tmp_path):
    zipfile.ZipFile(Path(__file__).parents[1] / "formats" / "0002" / "backup.zip").extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as old, old:
        (real,), (practice,) = old.execute("SELECT id FROM sessions LIMIT 2")
        (invitation,) = old.execute("SELECT id FROM invitations").fetchone()
        old.executescript("DELETE FROM ai_spending; DELETE FROM practice_runs")
        old.executemany("INSERT INTO ai_spending VALUES (?, ?)", [(real, 300), (practice, 40)])
        old.execute("INSERT INTO practice_runs VALUES (?, ?, '', 'browser')", (practice, invitation))
    with Database(sqlite_url(tmp_path / DATABASE_FILE)) as database, database.read() as connection:
        budgets = [Budget(1000, real, None), Budget(1000, practice, invitation)]
        assert [read_balance(connection, budget).left for budget in budgets] == [700, 960]
