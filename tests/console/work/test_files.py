"""A reviewer reads and downloads a candidate's files."""

import pytest
from playwright.sync_api import expect

from tests.support.hiring import SOLUTION, deliver, invite, join, submit, zipped
from tests.support.pages import assert_accessible
from tests.support.repositories import git, mixed_task
from workprint.contract.files import File
from workprint.filetree import as_file, write_tree
from workprint.tasks.files import read_path, read_zip
from workprint.tasks.reading import read_task

NOTES = "<b>By Zoltan Quimby</b>\n"


@pytest.fixture(scope="module")
def session_path(site):
    def story(builder):
        builder.emit("ide", "ide.snapshot", "file:adder.py", content=SOLUTION + "# Quimby\n")
        builder.emit("ide", "ide.file.created", "file:quimby.md", text=NOTES)
        builder.emit("ide", "ide.file.created", "file:.git/config", text="[core]\n")
        builder.emit("ide", "ide.file.deleted", "file:lib/part_1.py")
        # As an editor reports a file in an older encoding that it has only opened.
        builder.emit("ide", "ide.document.opened", "file:latin.txt", text="caf\ufffd\n")

    admitted = join(site, invite(site, "Zoltan Quimby", TASK)).json()
    deliver(site, admitted, story)
    submit(site, admitted)
    return f"/sessions/{admitted['session_id']}"


TASK = mixed_task("reviewed") | {"starter/latin.txt": b"caf\xe9\n"}


@pytest.mark.parametrize("names", ["shown", "hidden"])
def test_the_zip_and_the_patch_give_the_same_work(site, session_path, names, tmp_path):
    def get(path):
        return site.admin.get(session_path + path, headers={"Cookie": f"workprint-names={names}"}).raise_for_status()

    starter = read_task(read_zip(zipped(TASK))).starter
    write_tree(tmp_path / "starter", starter)
    (tmp_path / "patch").write_bytes(get("/work.patch").content)
    git(tmp_path / "starter", "apply", "../patch")
    work = read_zip(get("/work.zip").content)
    assert work == read_path(tmp_path / "starter")
    assert work.keys() & starter.keys() == starter.keys() - {"lib/part_1.py"}
    assert all(work[path] == as_file(starter[path]) for path in ("check", "logo.png", "docs/logo", "latin.txt"))
    assert ".git/" not in get("/work.patch").text
    if names == "shown":
        assert work["quimby.md"] == File(NOTES.encode())
    else:
        assert "quimby" not in (get("/work.patch").text + get("/files").text).lower()
        assert "0 files" in get("/files?search=quimby").text


def test_a_reviewer_sees_the_changes_and_opens_any_file(site, admin, session_path):
    admin.goto(site.url + session_path)
    admin.get_by_role("link", name="Files", exact=True).click()
    expect(admin.locator("ins")).to_have_text(["+    return a + b", "+# Quimby", f"+{NOTES.strip()}"])
    expect(admin.locator("del")).to_have_text(["-    return 0", "-NUMBER = 1"])
    assert_accessible(admin)
    admin.get_by_role("searchbox").fill("part_2")
    admin.keyboard.press("Enter")
    admin.get_by_role("link", name="lib/part_2.py").click()
    expect(admin.locator(".source")).to_have_text("NUMBER = 2")
