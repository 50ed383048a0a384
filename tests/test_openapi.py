"""Schemathesis sends each documented route what its schema allows, and what it does not."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error

from tests.support.server import serving

pytestmark = pytest.mark.slow

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 15))


@pytest.fixture(scope="module")
def fuzzed(new_database, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("fuzzed"), new_database()) as server:
        yield server


def test_the_description_is_valid_and_has_the_types_of_events(fuzzed):
    document = fuzzed.admin.get("/schema/openapi.json").json()
    schemathesis.openapi.from_dict(document).validate()
    assert "sequence_no" in document["components"]["schemas"]["SentEvent"]["required"]


def test_no_request_gets_a_server_error(fuzzed):
    schema = schemathesis.openapi.from_dict(fuzzed.admin.get("/schema/openapi.json").json())
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) > 30
    for operation in operations:
        # A webhook's address is looked up and called, so made-up ones must not be registered.
        if (operation.method.upper(), operation.path) != ("POST", "/api/webhooks"):
            fuzz(fuzzed, operation)


def fuzz(server, operation):

    session_id = server.new_session()["id"]
    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

    @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    @given(st.one_of(modes), st.booleans())
    def send(case, real_session):
        if real_session and "session_id" in (case.path_parameters or {}):
            case.path_parameters["session_id"] = session_id
        response = case.call(base_url=server.url, headers={"Authorization": f"Bearer {server.token}"})
        # 503 is the stated answer where no AI provider is set.
        if not operation.path.startswith("/ai/"):
            case.validate_response(response, checks=[not_a_server_error])
        assert response.status_code != 500

    send()
