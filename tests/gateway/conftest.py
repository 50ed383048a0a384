import itertools

import anthropic
import msgspec
import openai
import pytest

from tests.support.parts import eventually
from tests.support.server import serving
from tests.support.upstream import scripted_upstream
from workprint.contract.manifests import DEFAULT_MANIFEST_ID
from workprint.sessions.manifests import BUILT_IN

_numbers = itertools.count()


class Candidate:
    """A new session, and its own ways to the gateway. `terms` are fields of its manifest."""

    def __init__(self, server, **terms):
        manifest = msgspec.to_builtins(BUILT_IN[DEFAULT_MANIFEST_ID]) | {"id": f"terms-{next(_numbers)}", **terms}
        server.admin.post("/api/manifests", json=manifest).raise_for_status()
        self.server = server
        self.session = server.new_session(manifest["id"])
        self.id, self.token = self.session["id"], self.session["session_token"]
        self.http = server.client(self.token)

    @property
    def openai(self):
        direct = openai.DefaultHttpxClient(trust_env=False)
        return openai.OpenAI(base_url=f"{self.server.url}/ai/v1", api_key=self.token, http_client=direct)

    @property
    def anthropic(self):
        direct = anthropic.DefaultHttpxClient(trust_env=False)
        return anthropic.Anthropic(base_url=f"{self.server.url}/ai", api_key=self.token, http_client=direct)

    def ask(self, words="Hello", route="chat/completions", **fields):
        return self.http.post(f"/ai/v1/{route}", json=question(route, words, **fields))

    def streaming(self, route):
        return self.http.stream("POST", f"/ai/v1/{route}", json=question(route, "Hello", stream=True))

    def events(self):
        return self.server.admin.get(f"/api/sessions/{self.id}/events").json()["events"]

    def recorded(self, event_type, key=None):
        payloads = [event["payload"] for event in self.events() if event["event_type"] == event_type]
        return [payload.get(key) for payload in payloads] if key else payloads

    def awaits(self, event_type):
        return eventually(lambda: self.recorded(event_type))

    def offer(self):
        return self.http.get("/ai/v1/offer").raise_for_status().json()


def question(route, words, **fields):
    history = "input" if route == "responses" else "messages"
    return {"model": "scripted-small", history: [{"role": "user", "content": words}], **fields}


@pytest.fixture(scope="session")
def provider():
    with scripted_upstream() as upstream:
        yield upstream


@pytest.fixture
def upstream(provider):
    provider.reset()
    return provider


@pytest.fixture(scope="session")
def gateway(provider, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("gateway"), **provider.settings()) as server:
        yield server


@pytest.fixture
def new_candidate(gateway, upstream):
    return lambda server=gateway, **terms: Candidate(server, **terms)


@pytest.fixture
def candidate(new_candidate):
    return new_candidate()


@pytest.fixture(params=["chat/completions", "responses", "messages"])
def route(request):
    return request.param
