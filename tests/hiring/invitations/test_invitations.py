import sqlite3
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from pathlib import Path

import msgspec

from tests.support.hiring import TASK, invite
from workprint.hiring.invitations.lifecycle import InviteeDetails, list_invitations
from workprint.store.database import Database, sqlite_url
from workprint.store.schema import now


def post_invitations(server, *invitees, **fields):
    return server.admin.post("/api/invitations", json={"task_id": "adder", "invitees": invitees, **fields})


def listed(server, search):
    return server.admin.get("/api/invitations", params={"search": search}).json()


def test_an_address_is_invited_to_a_task_once(server):
    invite(server, "Once", email="once@example.com")
    other, again = {"candidate": "Other", "email": "other@example.com"}, {"candidate": "O", "email": "ONCE@example.com"}
    for people in ([other, again], [other, other]):
        refused = post_invitations(server, *people)
        assert refused.status_code == 409
        assert f"{people[1]['email']} would be invited to adder twice" in refused.json()["error"]
    assert listed(server, "other@example.com") == []

    another_task = TASK | {"task.toml": TASK["task.toml"].replace('"adder"', '"another-adder"')}
    invite(server, "Once", task=another_task, email="once@example.com")
    assert post_invitations(server, {"candidate": "Once"}, {"candidate": "Once"}).is_success


def test_requests_at_the_same_moment_invite_an_address_once(server):
    invite(server)
    with ThreadPoolExecutor(6) as pool:
        person = {"candidate": "Racer", "email": "racer@example.com"}
        statuses = pool.map(lambda _: post_invitations(server, person).status_code, range(6))
    assert sorted(statuses) == [200, 409, 409, 409, 409, 409]


def test_a_renewed_link_lasts_as_long_as_the_one_that_it_replaces(server):
    invite(server)
    [made] = post_invitations(server, {"candidate": "Renewed"}, days=30).json()

    def renewed_days(**params):
        link = server.admin.post(f"/api/invitations/{made['id']}/link", params=params).json()
        return round((datetime.fromisoformat(link["expires_at"]) - now()).total_seconds() / 86400)

    assert [renewed_days(), renewed_days(), renewed_days(days=2), renewed_days()] == [30, 30, 2, 2]


def test_an_invitation_from_the_last_release_keeps_its_days(tmp_path):
    file = Path(
        zipfile.ZipFile(Path(__file__).parents[2] / "formats/0002/backup.zip").extract("workprint.db", tmp_path)
    )
    with closing(sqlite3.connect(file)) as old, old:
        old.execute("UPDATE invitations SET expires_at = datetime(created_at, '+30 days') || substr(created_at, 20)")
    with closing(Database(sqlite_url(file))) as database, database.read() as connection:
        assert [each.days for each in list_invitations(connection)] == [30]


def test_every_field_of_an_invitee_is_stored_and_listed(server):
    person = msgspec.to_builtins(InviteeDetails("Every field", "every@example.com", 15))
    invite(server, **person)
    assert listed(server, "every@example.com")[0].items() >= person.items()
