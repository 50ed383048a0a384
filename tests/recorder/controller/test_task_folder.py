"""The folder that `workprint join` sets up."""

import os

from tests.support.hiring import SOLUTION, deliver, invite, join
from tests.support.repositories import PNG, git, mixed_task
from workprint.recorder.controller.invitee import Invitee
from workprint.recorder.controller.view import Start


def opens(link, tmp_path):
    (folder := tmp_path / "task").mkdir()
    return folder, Invitee(link, tmp_path / "data").open_session(Start("invitation", "", consent=True), folder)


def test_files_of_every_kind_arrive_in_a_repository_with_one_commit(server, tmp_path):
    folder, opened = opens(invite(server, task=mixed_task() | {"starter/.gitignore": "*.png\n"}), tmp_path)
    assert (folder / "logo.png").read_bytes() == PNG
    assert str((folder / "docs/logo").readlink()) == "../logo.png"
    assert os.access(folder / "check", os.X_OK)
    assert not os.access(folder / "adder.py", os.X_OK)
    assert git(folder, "log", "--all", "--format=%s") == "Starter\n"
    assert git(folder, "status", "--short", "--ignored") == ""
    assert opened.saved.inherited == []


def test_work_from_another_machine_is_laid_over_the_commit(server, tmp_path):
    def story(builder):
        builder.emit("ide", "ide.file.deleted", "file:lib/part_1.py")
        builder.emit("ide", "ide.file.created", "file:sum.py", text=SOLUTION)

    admitted = join(server, invite(server, task=mixed_task()), workplace="desktop").json()
    deliver(server, admitted, story)
    [invitation] = [
        one for one in server.admin.get("/api/invitations").json() if one["session_id"] == admitted["session_id"]
    ]
    folder, opened = opens(server.admin.post(f"/api/invitations/{invitation['id']}/link").json()["link"], tmp_path)
    assert git(folder, "status", "--short") == " D lib/part_1.py\n?? sum.py\n"
    assert opened.saved.inherited == ["sum.py"]
