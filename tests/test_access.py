"""Every route, tried as every role. A route that this table does not list fails the test."""

import re
import warnings

import pytest

from tests.support.events import event
from tests.support.server import serving
from workprint.app import create_app
from workprint.contract.settings import load_settings
from workprint.server.addresses import Addresses, Ports

WHO_MAY = {
    ("nobody", "stranger", "other candidate", "candidate", "reviewer", "admin"): """
        GET /api/join/{code}
        POST /api/join/{code}
        GET /health
        GET /invite/{code}
        GET /login
        POST /login
        GET /login/{code}
        GET /static/assist/answer.js
        GET /static/assist/chat.css
        GET /static/assist/chat.js
        GET /static/assist/diff.js
        GET /static/assist/replace.js
        GET /static/assist/wire.js
        GET /static/{name}
        GET /workspace
        GET /workspace-offline.js
    """,
    ("candidate", "admin"): """
        POST /ai/v1/chat/completions
        POST /ai/v1/messages
        POST /ai/v1/messages/count_tokens
        GET /ai/v1/models
        GET /ai/v1/offer
        POST /ai/v1/responses
        POST /ai/v1/responses/input_tokens
        POST /api/events
        GET /api/sessions/{session_id}/bootstrap
        POST /api/sessions/{session_id}/frames
        GET /api/sessions/{session_id}/own-record
        GET /api/sessions/{session_id}/starter
        GET /api/sessions/{session_id}/starter.zip
        POST /api/sessions/{session_id}/status
        POST /api/sessions/{session_id}/test-runs
    """,
    ("reviewer", "admin"): """
        GET /
        GET /account
        POST /account/password
        POST /account/tokens
        POST /account/tokens/{token_id}/revoke
        GET /api/manifests
        GET /api/sessions
        GET /api/sessions/{session_id}
        GET /api/sessions/{session_id}/decision
        POST /api/sessions/{session_id}/decision
        GET /api/sessions/{session_id}/events
        GET /api/sessions/{session_id}/export
        GET /api/sessions/{session_id}/frames
        GET /api/sessions/{session_id}/frames/{frame_id}
        GET /api/sessions/{session_id}/scoring
        GET /cohorts
        GET /cohorts/{manifest_id}
        GET /compare
        POST /logout
        POST /names
        GET /sent/{form_id}
        GET /sessions
        GET /sessions.csv
        GET /sessions/{session_id}
        POST /sessions/{session_id}/decision
        POST /sessions/{session_id}/dismissals
        POST /sessions/{session_id}/dismissals/{flag}/remove
        GET /sessions/{session_id}/files
        GET /sessions/{session_id}/files/{key}
        GET /sessions/{session_id}/line
        POST /sessions/{session_id}/notes
        POST /sessions/{session_id}/notes/{note_id}/remove
        GET /sessions/{session_id}/replay
        GET /sessions/{session_id}/report
        GET /sessions/{session_id}/work.patch
        GET /sessions/{session_id}/work.zip
    """,
    ("admin",): """
        GET /admin
        GET /admin/audit
        GET /admin/manifests
        POST /admin/manifests
        GET /admin/manifests/edit
        GET /admin/users
        POST /admin/users
        POST /admin/users/disabled
        POST /admin/users/password
        GET /admin/webhooks
        POST /admin/webhooks
        POST /admin/webhooks/{webhook_id}/remove
        POST /admin/webhooks/{webhook_id}/resend
        POST /admin/webhooks/{webhook_id}/test
        POST /api/demo/replay-fixture
        POST /api/imports
        GET /api/invitations
        POST /api/invitations
        DELETE /api/invitations/{invitation_id}
        POST /api/invitations/{invitation_id}/link
        POST /api/manifests
        GET /api/runtime
        POST /api/sessions
        DELETE /api/sessions/{session_id}
        POST /api/sessions/{session_id}/score
        GET /api/tasks
        POST /api/tasks
        GET /api/webhooks
        POST /api/webhooks
        DELETE /api/webhooks/{webhook_id}
        GET /api/webhooks/{webhook_id}/messages
        POST /cohorts/{manifest_id}/freeze
        POST /cohorts/{manifest_id}/review
        POST /cohorts/{manifest_id}/withdraw
        POST /extract-features
        POST /integrity
        GET /invitations
        POST /invitations
        POST /invitations/preview
        POST /invitations/list
        POST /invitations/{invitation_id}/link
        POST /invitations/{invitation_id}/withdraw
        GET /live
        GET /metrics
        GET /ready
        GET /schema
        GET /schema/openapi.json
        GET /schema/{path}
        POST /score-session
        POST /sessions/{session_id}/erase
        POST /sessions/{session_id}/score
        GET /tasks
        POST /tasks
        POST /tasks/from-git
        POST /tasks/shipped
        POST /tasks/{task_id}/archived
        POST /tasks/{task_id}/trials
        GET /tasks/{task_id}
        GET /tasks/additions/{addition_id}
    """,
}
ROUTES = {line.strip(): roles for roles, lines in WHO_MAY.items() for line in lines.strip().splitlines()}
EVERYONE = next(iter(WHO_MAY))


def test_the_table_lists_every_route_and_none_is_declared_in_a_deprecated_way():
    with warnings.catch_warnings():
        warnings.filterwarnings("error", module="litestar")
        app = create_app(load_settings(), Addresses("127.0.0.1", Ports(), None))._app
    served = {f"{method} {route.path_format}" for route in app.routes for method in route.methods - {"OPTIONS"}}
    assert served == set(ROUTES)


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("guarded")) as server:
        clients = {
            "nobody": server.client(),
            "stranger": server.client("wp_made-up"),
            "other candidate": server.client(server.new_session()["session_token"]),
            "reviewer": server.user("reviewer"),
            "admin": server.admin,
        }
        yield server, clients


@pytest.mark.parametrize("route", ROUTES)
def test_only_those_in_the_table_get_in(guarded, route):
    server, clients = guarded
    session = server.new_session()
    clients["candidate"] = server.client(session["session_token"])
    method, pattern = route.split()
    path = re.sub(r"{\w+}", "1", pattern.replace("{session_id}", session["id"]))
    # These name no session: the token itself says whose budget and record they use.
    allowed = (*ROUTES[route], "other candidate") if pattern.startswith("/ai/") else ROUTES[route]

    for role in EVERYONE:
        answer = clients[role].request(method, path, json={"events": [event(session["id"], 1)]})
        stopped_at_the_door = answer.status_code in (401, 403) and bool(re.search(AT_THE_DOOR, answer.text))
        assert stopped_at_the_door == (role not in allowed), (role, answer.status_code, answer.text[:200])
        assert answer.status_code != 500


# A route may itself refuse someone whom the guard let in, as for a login link that was used.
AT_THE_DOOR = r"This needs an? (admin|reviewer)|Sign in, or send|This token is unknown|This tool is not connected"
