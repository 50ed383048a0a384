"""Signing in, accounts, manifests and the health page, through their forms."""

import re
import uuid
from datetime import timedelta

import pytest

from tests.support.pages import NAVIGATING
from tests.support.server import PASSWORD
from workprint.console import recorders
from workprint.console.pages import safe_next_path
from workprint.sessions.listing import get_session, stream_health
from workprint.store.schema import now
from workprint.synthetic.builder import SessionBuilder


def browser(site):
    client = site.client()
    client.headers.update({**NAVIGATING, "Origin": site.url})
    return client


def sign_in(site, name, password=PASSWORD, **form):
    client = browser(site)
    return client, client.post("/login", data={"name": name, "password": password, **form})


def add_user(site):
    name = f"user-{uuid.uuid4().hex[:6]}"
    assert site.admin.post("/admin/users", data={"name": name, "password": PASSWORD}).status_code == 303
    return name


def test_a_browser_is_sent_to_sign_in_and_back_and_can_sign_out(site):
    name = add_user(site)
    assert site.client().get("/sessions").status_code == 401
    assert browser(site).get("/sessions?view=live").headers["location"] == "/login?next=%2Fsessions%3Fview%3Dlive"
    assert "do not match" in sign_in(site, name, "not the password")[1].text

    client, answer = sign_in(site, name, next="/sessions?view=live")
    assert answer.headers["location"] == "/sessions?view=live"
    assert "You cannot open this" in client.get("/admin").text

    cookie = client.cookies["workprint"]
    client.post("/logout")
    assert site.client(cookie).get("/sessions").status_code == 401


def test_a_login_link_works_once(site):
    link = site.login_url()
    assert browser(site).get(link).headers["location"] == "/sessions"
    assert "already used" in browser(site).get(link).text


@pytest.mark.parametrize("elsewhere", ["//example.com", "https://example.com", "/\\example.com", "/\t/example.com", ""])
def test_signing_in_never_leads_to_another_site(elsewhere):
    assert safe_next_path(elsewhere) == "/sessions"


@pytest.mark.slow
def test_changing_a_password_needs_the_old_one_and_signs_other_browsers_out(site):
    name, new = add_user(site), {"password": "another long one", "again": "another long one"}
    (here, _), (there, _) = sign_in(site, name), sign_in(site, name)

    assert "not your current password" in here.post("/account/password", data={"current": "guess", **new}).text
    assert "differ" in here.post("/account/password", data={"current": PASSWORD, **new, "again": "x"}).text
    assert here.post("/account/password", data={"current": PASSWORD, **new}).status_code == 303
    assert (here.get("/account").status_code, there.get("/account").status_code) == (200, 303)
    assert sign_in(site, name, new["password"])[1].status_code == 303


def test_a_token_works_until_it_is_revoked_and_a_user_until_disabled(site):
    name = add_user(site)
    client, _ = sign_in(site, name)
    page = client.post("/account/tokens", data={"label": "A script", "days": "30"}).text
    program = site.client(re.search(r"wp_[\w-]+", page)[0])
    assert program.get("/api/sessions").status_code == 200
    assert "wp_" not in client.get("/account").text

    client.post(re.search(r'action="([^"]+/revoke)"', page)[1])
    assert program.get("/api/sessions").status_code == 401

    site.admin.post("/admin/users/password", data={"name": name, "password": "set by an admin"})
    assert sign_in(site, name, "set by an admin")[1].status_code == 303
    site.admin.post("/admin/users/disabled", data={"name": name, "disabled": "true"})
    assert sign_in(site, name, "set by an admin")[1].status_code == 401


def test_a_manifest_is_saved_as_people_type_it_and_a_wrong_one_keeps_what_was_typed(site):
    form = {
        "new": "on",
        "id": "typed",
        "name": "Typed",
        "task_prompt": "One\r\nTwo",
        "language": "go",
        "ide": "on",
        "allowed_sites": "https://Go.dev/doc/, pkg.go.dev\r\n\r\n",
        "ai_token_budget": "1000",
        "web_search": "on",
        "screenshots": "on",
    }
    assert site.admin.post("/admin/manifests", data=form).status_code == 303
    [saved] = [one for one in site.admin.get("/api/manifests").json() if one["id"] == "typed"]
    assert (saved["allowed_sites"], saved["allowed_ai_providers"]) == (["go.dev", "pkg.go.dev"], [])
    assert (saved["task_prompt"], saved["required_streams"], saved["ai_token_budget"]) == ("One\nTwo", ["ide"], 1000)
    assert saved["evidence_settings"]["screenshots_enabled"]
    assert saved["allowed_ai_features"] == ["web_search"]

    again = site.admin.post("/admin/manifests", data={**form, "task_prompt": "Long to write"})
    assert (again.status_code, "already a manifest" in again.text, "Long to write" in again.text) == (409, True, True)


def test_the_health_page_gives_reasons_and_a_failed_session_can_be_scored_or_erased(site, stories):
    unreliable = site.scored(stories.corrects_an_answer, streams=("ide",))
    assert "too unreliable to say" in site.admin.get(f"/sessions/{unreliable}").text
    failed = site.new_session()["id"]
    site.admin.post(f"/api/sessions/{failed}/status", json={"status": "failed", "reason": "The laptop died"})
    page = site.admin.get("/admin").text
    assert "A required recorder sent nothing" in page and "Nothing came from: Desktop" in page
    assert "The laptop died" in page

    site.admin.post(f"/sessions/{failed}/score")
    assert "too little to score" in site.admin.get(f"/sessions/{failed}").text
    site.admin.post(f"/sessions/{failed}/erase")
    assert site.admin.get(f"/api/sessions/{failed}").status_code == 404


def test_a_recorder_is_told_apart_as_recording_silent_missing_or_with_gaps(site, monkeypatch):
    session_id = site.new_session("manifest-python-cli")["id"]
    events = SessionBuilder(session_id, now()).restarts("desktop").focuses("other").types("abc").events(end=False)
    site.admin.post("/api/events", json={"events": events[:-2] + events[-1:]}).raise_for_status()
    with site.installation.db.read() as connection:
        found = get_session(connection, session_id), stream_health(connection, session_id)

    def states(later):
        monkeypatch.setattr(recorders, "now", lambda: found[1][0].last_received_at + later)
        return {one.source: one.state for one in recorders.recorders(*found)}

    assert states(timedelta(seconds=20)) == {"desktop": "recording", "ide": "gaps", "browser": "missing"}
    assert states(timedelta(minutes=2))["desktop"] == "silent"


@pytest.mark.parametrize("name", ["css/missing.css", "%2e%2e/pages.py", "css/%2e%2e/icon.svg", "css"])
def test_only_static_files_are_served_from_static(site, name):
    assert site.client().get(f"/static/{name}").status_code == 404
