import csv

import pytest

from tests.support.hiring import join, receiving
from tests.support.server import workprint


def test_a_round_is_set_up_from_the_command_line(own_server, tmp_path):
    folder, people = tmp_path / "my täsk", tmp_path / "people.csv"
    workprint("tasks", "new", folder, "--like", "meter-readings")
    assert "meter-readings is at version 1" in workprint("tasks", "add", folder).stdout
    assert "partial-refunds\tshipped, not added" in workprint("tasks", "list").stdout

    people.write_bytes("Name;Mail;Extra time;City\r\nZoë;zoe@example.com;25%;Ys\r\nBo;bo@example.com;\r\n".encode())
    preview = workprint("invite", "meter-readings", "--csv", people, "--dry-run").stdout
    assert "Zoë\tzoe@example.com\t75 min" in preview
    assert "Columns left out: 'City'." in preview
    assert workprint("invitations", "list").stdout == ""
    invited = workprint("invite", "meter-readings", "--csv", people)
    assert preview in invited.stderr
    zoe, bo = csv.DictReader(invited.stdout.splitlines())
    assert (zoe["name"], zoe["minutes"], bo["minutes"]) == ("Zoë", "75", "60")
    assert zoe["link"].startswith(own_server.url)
    assert "usage.py" in join(own_server, zoe["link"]).json()["files"]

    people.write_text("email\nZOE@example.com\ncy@example.com\n")
    again = workprint("invite", "meter-readings", "--csv", people)
    assert [row["email"] for row in csv.DictReader(again.stdout.splitlines())] == ["cy@example.com"]
    assert "Skipped ZOE@example.com" in again.stderr

    invitation_id, state, *_ = workprint("invitations", "list", "bo@").stdout.split("\t")
    assert state == "waiting"
    assert join(own_server, workprint("invitations", "renew", invitation_id).stdout.strip()).is_success
    assert "was used" in workprint("invitations", "withdraw", invitation_id, check=False).stderr

    with receiving() as receiver:
        assert workprint("webhooks", "add", receiver.url, "--allow-private").stdout.startswith("whsec_")
    workprint("webhooks", "remove", workprint("webhooks", "list").stdout.split("\t")[0])
    assert own_server.admin.get("/api/webhooks").json() == []


@pytest.mark.slow
def test_a_mistake_gets_a_line_that_says_what_to_do():
    assert "Shipped: contact-merge" in workprint("tasks", "check", "no-such-task", check=False).stderr
    assert "workprint tasks list" in workprint("invite", "no-such-task", "Bo", check=False).stderr
    assert workprint("invite", "no-such-task", check=False).returncode == 2
