from datetime import timedelta

import pytest

from tests.support.server import PASSWORD
from workprint.accounts import passwords, tokens, users
from workprint.accounts.audit import audit_entries
from workprint.accounts.principals import OWNER, Principal
from workprint.contract.errors import BadInput, Conflict, NotFound, NotSignedIn, TooFast

REVIEWER = Principal("rowan", "reviewer")


@pytest.fixture
def db(installation):
    users.add_user(installation.db, OWNER, " Rowan ", "reviewer", PASSWORD)
    return installation.db


def test_a_user_signs_in_however_they_type_their_name(db):
    assert tokens.identify(db, passwords.sign_in(db, "ROWAN ", PASSWORD, "127.0.0.1")) == REVIEWER
    assert [(entry.actor, entry.action) for entry in audit_entries(db, subject="rowan")] == [
        ("rowan", "user.signed_in"),
        ("admin", "user.added"),
    ]


def test_guessing_is_stopped_and_the_right_password_then_waits_too(db, monkeypatch):
    monkeypatch.setattr(passwords, "MAX_ATTEMPTS_PER_NAME", 3)
    for attempt in range(3):
        with pytest.raises(NotSignedIn):
            passwords.sign_in(db, "rowan", "a wrong guess", f"127.0.0.{attempt}")
    with pytest.raises(TooFast):
        passwords.sign_in(db, "rowan", PASSWORD, "127.0.0.9")
    monkeypatch.setattr(passwords, "WINDOW", timedelta())
    assert passwords.sign_in(db, "rowan", PASSWORD, "127.0.0.9")


def test_no_password_opens_an_account_that_has_none(db):
    for name in ("admin", "nobody", "nul\0"):
        with pytest.raises(NotSignedIn):
            passwords.sign_in(db, name, "", "127.0.0.1")


def test_a_login_link_works_once_and_is_no_token(db):
    code = tokens.issue_login_path(db, OWNER).removeprefix("/login/")
    with pytest.raises(NotSignedIn):
        tokens.identify(db, code)
    assert tokens.identify(db, tokens.redeem_login_link(db, code)) == OWNER
    with pytest.raises(NotSignedIn):
        tokens.redeem_login_link(db, code)


def test_revoked_expired_and_disabled_users_tokens_stop_working(db):
    admins = tokens.issue_api_token(db, OWNER, "admin's")
    revoked = tokens.issue_api_token(db, REVIEWER, "to revoke")
    tokens.revoke_api_token(db, REVIEWER, tokens.list_api_tokens(db, REVIEWER)[0].id)
    with pytest.raises(NotFound):
        tokens.revoke_api_token(db, REVIEWER, tokens.list_api_tokens(db, OWNER)[0].id)
    for token in (revoked, tokens.issue_api_token(db, REVIEWER, "old", timedelta(seconds=-1))):
        with pytest.raises(NotSignedIn):
            tokens.identify(db, token)

    kept = tokens.issue_api_token(db, REVIEWER, "kept")
    users.set_disabled(db, OWNER, "rowan", True)
    with pytest.raises(NotSignedIn):
        tokens.identify(db, kept)
    with pytest.raises(NotSignedIn):
        passwords.sign_in(db, "rowan", PASSWORD, "127.0.0.1")
    assert tokens.identify(db, admins) == OWNER


def test_a_short_password_a_taken_name_and_disabling_the_admin_are_refused(db):
    with pytest.raises(BadInput, match="12"):
        users.set_password(db, OWNER, "rowan", "short")
    with pytest.raises(Conflict):
        users.add_user(db, OWNER, "ROWAN", "admin", PASSWORD)
    with pytest.raises(Conflict):
        users.set_disabled(db, REVIEWER, "admin", True)


def test_a_password_reset_revokes_every_token_and_lifts_the_lock_out(db, monkeypatch):
    monkeypatch.setattr(passwords, "MAX_ATTEMPTS_PER_NAME", 1)
    old = [passwords.sign_in(db, "rowan", PASSWORD, "127.0.0.1"), tokens.issue_api_token(db, REVIEWER, "script")]
    admins = tokens.issue_api_token(db, OWNER, "admin's")
    for name in ("rowan", "admin"):
        with pytest.raises(NotSignedIn):
            passwords.sign_in(db, name, "a wrong guess", "127.0.0.1")

    users.set_password(db, OWNER, "Rowan", "a new and long password")

    for token in old:
        with pytest.raises(NotSignedIn):
            tokens.identify(db, token)
    assert tokens.identify(db, passwords.sign_in(db, "rowan", "a new and long password", "127.0.0.1")) == REVIEWER
    assert tokens.identify(db, admins) == OWNER
    with pytest.raises(TooFast):
        passwords.sign_in(db, "admin", "a wrong guess", "127.0.0.1")


def test_the_built_in_admins_first_password_leaves_its_api_tokens(db):
    token = tokens.issue_api_token(db, OWNER, "a running controller's")
    users.set_password(db, OWNER, "admin", PASSWORD)
    assert tokens.identify(db, token) == OWNER
