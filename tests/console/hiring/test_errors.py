"""Whatever goes wrong, a candidate reads nothing that is meant for an admin or a developer."""

import re
from datetime import timedelta

import pytest
from sqlalchemy import update

from tests.support.hiring import invite, join
from tests.support.pages import NAVIGATING
from workprint.server.refusals import FAULT_FOR_CANDIDATES
from workprint.store.schema import now
from workprint.store.tables.hiring import invitations

FOR_STAFF = r"`|WORKPRINT_|/api/|/sessions|/login|[Aa]dmin|[Qq]ueue|Sign in|\blog\b|database|Not Found|Go back"


def opened(client, address):
    answer = client.get(address, headers=NAVIGATING)
    assert re.findall(FOR_STAFF, answer.text) == []
    return answer.status_code, re.search("<h1>(.*)</h1>", answer.text)[1]


def test_a_wrong_withdrawn_or_expired_link_says_so(site):
    # Even on a machine where an admin is signed in.
    client, link = site.client(site.token), invite(site, "Has a bad link")
    wrong = (404, "This link does not work")
    for address in (link[:-3], f"{link}/more", "/invite/", "/invite", "/workspace/more"):
        assert opened(client, address) == wrong, address
    assert not re.search(FOR_STAFF, client.get(link, headers={"Host": "old-name.test"}).text)

    [invitation] = site.admin.get("/api/invitations?search=Has a bad link").json()
    with site.installation.db.write() as connection:
        connection.execute(update(invitations).filter_by(id=invitation["id"]).values(expires_at=now() - timedelta(1)))
    assert opened(client, link) == (200, "This invitation has expired")
    site.admin.delete(f"/api/invitations/{invitation['id']}").raise_for_status()
    assert opened(client, link) == wrong


@pytest.mark.parametrize(
    ("damage", "status", "for_admins"),
    [
        ("UPDATE tasks SET terms = '{'", 500, "server's log"),
        ("ALTER TABLE tasks RENAME TO lost", 503, "database cannot be used"),
    ],
)
def test_a_failing_server_tells_a_candidate_to_try_again_and_an_admin_why(own_server, damage, status, for_admins):
    link = invite(own_server)
    with own_server.installation.db.write() as connection:
        connection.exec_driver_sql(damage)

    assert opened(own_server.client(), link) == (status, "This page cannot be opened just now")
    assert join(own_server, link).json() == {"error": FAULT_FOR_CANDIDATES}
    assert for_admins in own_server.admin.get("/api/invitations").json()["error"]
