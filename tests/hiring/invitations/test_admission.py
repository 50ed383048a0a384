import secrets
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest
from sqlalchemy import update

from tests.support.hiring import SECRET_SUM, SOLUTION, STARTER, TASK, deliver, invite, join, result_of, submit, zipped
from workprint.store.schema import now
from workprint.store.tables.hiring import invitations

CLAIM = "a claim that is long enough"


def invited(server, **fields):
    """A link, and a way to read its invitation as the admin sees it."""
    name = f"Candidate {secrets.token_hex(4)}"
    return invite(server, name, **fields), lambda: server.admin.get("/api/invitations", params={"search": name}).json()


def test_reading_a_link_uses_nothing_up_and_shows_nothing_of_the_task(server):
    link, listed = invited(server, extra_minutes=10)
    page, notice = server.client().get(link), server.client().get(link.replace("/invite/", "/api/join/"))
    assert "What is recorded" in page.text
    assert "adder.py" not in page.text + notice.text
    assert join(server, link, consent=False).status_code == 400
    assert [each["state"] for each in listed()] == ["waiting"]

    admitted = join(server, link)
    left = datetime.fromisoformat(admitted.json()["deadline_at"]) - now()
    assert timedelta(minutes=48) < left <= timedelta(minutes=50)
    assert admitted.json()["files"]["adder.py"] == STARTER
    assert SECRET_SUM not in admitted.text
    assert "a + b" not in admitted.text


def test_a_lost_answer_is_asked_for_again_and_nobody_else_gets_in(server):
    link, _ = invited(server)
    first, again = (join(server, link, CLAIM).json() for _ in range(2))
    assert (again["session_id"], again["deadline_at"]) == (first["session_id"], first["deadline_at"])
    assert (first["resumed"], again["resumed"]) == (False, True)
    assert server.client(again["session_token"]).get(f"/api/sessions/{first['session_id']}/bootstrap").is_success
    assert "already used" in join(server, link).json()["error"]
    assert join(server, link, practice=True).status_code == 409


def test_of_many_who_start_at_once_one_gets_in(server):
    link, _ = invited(server)
    with ThreadPoolExecutor(6) as pool:
        assert sorted(pool.map(lambda _: join(server, link).status_code, range(6))) == [200] + [409] * 5


def test_after_a_dead_laptop_a_new_link_carries_on_with_the_work(server):
    link, listed = invited(server)
    first = join(server, link, CLAIM).json()
    deliver(server, first, lambda story: story.opens("adder.py").replaces("0", "a + b").saves())
    new_link = server.admin.post(f"/api/invitations/{listed()[0]['id']}/link").json()["link"]
    assert join(server, link, CLAIM).status_code == 404
    resumed = join(server, new_link).json()
    assert (resumed["session_id"], resumed["files"]) == (first["session_id"], first["files"] | {"adder.py": SOLUTION})
    assert join(server, new_link).status_code == 409


def test_a_link_expires_but_not_under_someone_who_has_started(server):
    (unused, unused_listed), (used, used_listed) = invited(server), invited(server)
    join(server, used, CLAIM).raise_for_status()
    both = invitations.c.id.in_([unused_listed()[0]["id"], used_listed()[0]["id"]])
    with server.installation.db.write() as connection:
        connection.execute(update(invitations).where(both).values(expires_at=now()))
    assert "expired" in join(server, unused).json()["error"]
    assert "has expired" in server.client().get(unused).text
    assert join(server, used, CLAIM).is_success


def test_only_an_unused_invitation_is_withdrawn(server):
    (unused, unused_listed), (used, used_listed) = invited(server), invited(server)
    join(server, used).raise_for_status()
    assert server.admin.delete(f"/api/invitations/{used_listed()[0]['id']}").status_code == 409
    server.admin.delete(f"/api/invitations/{unused_listed()[0]['id']}").raise_for_status()
    assert (join(server, unused).status_code, unused_listed()) == (404, [])


def test_practice_is_another_task_and_is_erased_when_the_real_one_starts(server):
    link, listed = invited(server)
    practice, again = (join(server, link, CLAIM, practice=True).json() for _ in range(2))
    assert (practice["session_id"], list(practice["files"])) == (
        again["session_id"],
        ["initials.py", "test_initials.py"],
    )
    assert listed()[0]["state"] == "waiting"
    assert [join(server, link, practice=True).status_code for _ in range(10)] == [200] * 9 + [409]
    join(server, link, CLAIM).raise_for_status()
    assert server.admin.get(f"/api/sessions/{practice['session_id']}").status_code == 404


@pytest.mark.slow
def test_a_candidate_is_judged_by_the_version_that_they_were_invited_to(server):
    task = TASK | {"task.toml": TASK["task.toml"].replace('"adder"', '"versioned"')}
    link, _ = invited(server, task=task)
    assert server.admin.post("/api/tasks", content=zipped(task)).json()["version"] == 1
    renamed = task | {"hidden.toml": task["hidden.toml"].replace("large", "big")}
    assert server.admin.post("/api/tasks", content=zipped(renamed)).json()["version"] == 2
    admitted = join(server, link).json()
    submit(server, admitted)
    assert result_of(server, admitted["session_id"])["hidden_tests"]["outcomes"][0]["name"] == "large numbers"


def test_a_tasks_terms_reach_the_session(server):
    terms = 'workplaces = ["desktop"]\nsites = ["docs.python.org"]\n[ai]\nproviders = []\n'
    link, _ = invited(server, task=TASK | {"task.toml": TASK["task.toml"].replace('"adder"', '"strict"') + terms})
    assert "without AI" in server.client().get(link).text
    assert "`workprint join` only" in join(server, link).json()["error"]
    manifest = join(server, link, workplace="desktop").json()["manifest"]
    assert (manifest["required_streams"], manifest["allowed_ai_providers"]) == (["desktop", "ide", "browser"], [])
