"""`workprint join`, on a machine that has nothing of the server's."""

from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.editor import TIMEOUT_MS, controlling, text_by_origin
from tests.support.hiring import SECRET_SUM, SOLUTION, STARTER, invite, result_of
from tests.support.parts import eventually, free_port
from tests.support.server import serving
from workprint.contract.errors import BadInput, Conflict, WorkprintError
from workprint.contract.settings import Settings
from workprint.recorder.controller.controller import Controller
from workprint.recorder.controller.deadline import Deadline
from workprint.recorder.controller.folders import write_files
from workprint.recorder.controller.invitee import Invitee
from workprint.recorder.controller.view import Start


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("company")) as server:
        yield server


def test_a_candidate_practises_consents_works_through_an_outage_and_submits(page, company, tmp_path):
    link, laptop, workspace = invite(company, "Ada"), tmp_path / "laptop", tmp_path / "task"
    for folder in (workspace, tmp_path / "practice"):
        folder.mkdir()
    with controlling(page.context, company, tmp_path, "join", link, env={"WORKPRINT_DATA": str(laptop)}) as controller:
        expect(controller.page.locator("#terms")).to_contain_text("You have 40 minutes", timeout=TIMEOUT_MS)
        controller.page.get_by_label("Folder to work in").fill(str(tmp_path / "practice"))
        controller.page.locator("#consent").check()
        controller.button("Try a practice run first").click()
        controller.abandon()
        controller.wait_for("ended")
        controller.button("Go to the real task").click()

        session_id = controller.start(workspace)
        expect(controller.page.get_by_role("timer")).to_contain_text("left", timeout=TIMEOUT_MS)
        editor = controller.open_editor()
        editor.open("adder.py")
        company.kill()
        for key in ("ArrowUp", "End", "Backspace"):
            editor.keyboard.press(key)
        editor.type("a + b")
        editor.shows("a + b")
        controller.page.bring_to_front()
        controller.button("End And Submit Session").click()
        controller.button("Yes, end it").click()
        expect(controller.page.locator("#outage")).to_be_visible(timeout=TIMEOUT_MS)
        controller.wait_for("ending")
        company.start()
        controller.wait_for("ended")

        expect(controller.page.locator("#outcome")).to_have_text("Your work is submitted")
        expect(controller.page.locator("#score")).to_be_hidden()
        with controller.page.expect_download() as download:
            controller.page.get_by_role("link", name="Download your record").click()
        own_record = download.value.path().read_text()

    result = result_of(company, session_id)
    assert (workspace / "adder.py").read_text() == SOLUTION
    assert text_by_origin(result, workspace, "adder.py")["typed"] == "a + b"
    assert result["integrity"]["verdict"] == "clean"
    assert [(test["name"], test["passed"]) for test in result["hidden_tests"]["outcomes"]] == [("large numbers", True)]
    assert "ide.document.changed" in own_record and SECRET_SUM not in own_record
    assert not list(laptop.glob("live/*/"))


@pytest.mark.slow
def test_a_lost_answer_does_not_use_up_the_invitation_but_another_machine_is_refused(company, tmp_path):
    link, start = invite(company), Start("invitation", "", consent=True)
    folders = [tmp_path / name for name in "abc"]
    for folder in folders:
        folder.mkdir()
    first, _ = Invitee(link, tmp_path / "laptop").open_session(start, folders[0])
    again, _ = Invitee(f"<{link}/?utm_source=mail>.", tmp_path / "laptop").open_session(start, folders[1])
    assert again.bootstrap.session_id == first.bootstrap.session_id
    with pytest.raises(WorkprintError) as refusal:
        Invitee(link, tmp_path / "another laptop").open_session(start, folders[2])
    assert refusal.value.status == 409


def renewed(company, name):
    (invitation,) = [one for one in company.admin.get("/api/invitations").json() if one["candidate"] == name]
    return company.admin.post(f"/api/invitations/{invitation['id']}/link").raise_for_status().json()["link"]


@contextmanager
def joining(link, laptop):
    """A controller in this process, whose editor exits at once."""
    laptop.mkdir(exist_ok=True)
    (editor := laptop / "code-server").write_text("#!/bin/sh\n")
    editor.chmod(0o755)
    settings = Settings(data=laptop / "data", editor=str(editor))
    with closing(Controller(settings, Invitee(link, settings.data))) as controller:
        yield controller


def starts(controller, folder):
    folder.mkdir(exist_ok=True)
    controller.start(Start("invitation", str(folder), consent=True))
    eventually(lambda: controller.view().phase != "launching")
    return controller.session()


def stored_types(company, session):
    return [event["event_type"] for event in company.admin.get(f"/api/sessions/{session.id}/events").json()["events"]]


def test_a_renewed_link_goes_on_with_this_machines_backlog_even_if_the_first_answer_is_lost(company, tmp_path):
    with joining(invite(company, "Grace"), tmp_path / "laptop") as controller:
        first = starts(controller, tmp_path / "task")
    first.recording.open_stream("desktop").emit("os.backlog")
    link = renewed(company, "Grace")
    (tmp_path / "lost").mkdir()
    Invitee(link, tmp_path / "laptop" / "data").open_session(Start("invitation", "", consent=True), tmp_path / "lost")

    with joining(link, tmp_path / "laptop") as controller:
        eventually(lambda: all(one.is_replaced for one in controller._others))
        second = starts(controller, tmp_path / "task")
        eventually(lambda: "os.backlog" in stored_types(company, second))
    assert (second.recording.workspace, second.saved.bootstrap.client_no) == (tmp_path / "task", 1)


@pytest.mark.slow
def test_after_another_machine_has_had_the_session_this_one_starts_afresh_and_keeps_its_folder(
    company, tmp_path, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    with joining(invite(company, "Edsger"), tmp_path / "laptop") as controller:
        first = starts(controller, tmp_path / "task")
    (tmp_path / "task" / "adder.py").write_text("never delivered")
    first.recording.open_stream("desktop").emit("os.backlog")
    with joining(renewed(company, "Edsger"), tmp_path / "desktop") as controller:
        starts(controller, tmp_path / "elsewhere")

    with joining(renewed(company, "Edsger"), tmp_path / "laptop") as controller:
        third = starts(controller, tmp_path / "task")
        eventually(lambda: not first.recording.folder.exists())
        assert controller.view().live.id == first.id
    assert (third.recording.workspace / "adder.py").read_text() == STARTER
    assert (tmp_path / "task" / "adder.py").read_text() == "never delivered"
    assert "os.backlog" not in stored_types(company, third)


def test_a_candidate_is_told_of_an_erased_session_or_an_absent_server_in_their_own_terms(company, tmp_path):
    with joining(invite(company, "Barbara"), tmp_path / "laptop") as controller:
        session = starts(controller, tmp_path / "task")
        assert controller.view().live.missing == "Nothing has come from the editor yet."
        company.admin.delete(f"/api/sessions/{session.id}").raise_for_status()
        session.recording.open_stream("desktop").emit("session.heartbeat")
        refusal = "The server no longer accepts this session. Tell the person who invited you."
        assert eventually(lambda: controller.view().outage) == refusal
        controller.abandon()
        eventually(lambda: controller.view().ended.done)
        assert controller.view().ended.failure == f"{refusal} The record is kept in {session.recording.folder}."
    with pytest.raises(WorkprintError, match=r"^The server cannot be reached\. Check your connection\."):
        Invitee(f"http://127.0.0.1:{free_port()}/invite/code", tmp_path).offer()


def test_the_clock_does_not_start_without_consent_or_in_a_folder_with_other_files(company, tmp_path):
    invitee = Invitee(invite(company), tmp_path / "laptop")
    (tmp_path / "diary.txt").write_text("mine")
    with pytest.raises(BadInput, match="consent"):
        invitee.open_session(Start("invitation", ""), tmp_path)
    with pytest.raises(Conflict, match="not empty"):
        invitee.open_session(Start("invitation", "", consent=True), tmp_path)
    assert invitee.offer().can_practise


def test_what_is_not_a_link_or_would_leave_the_folder_is_refused(tmp_path):
    with pytest.raises(BadInput, match="not an invitation link"):
        Invitee("hiring.example/invite/abc", tmp_path)
    with pytest.raises(BadInput, match="outside its folder"):
        write_files(tmp_path / "task", {"fine.py": "", "../.bashrc": ""})
    assert list(tmp_path.iterdir()) == []


def test_the_deadline_is_the_servers_however_wrong_this_machines_clock():
    server_time = datetime(2001, 1, 1, tzinfo=UTC)
    answer = SimpleNamespace(status="active", server_time=server_time, deadline_at=server_time + timedelta(seconds=1))
    saved = SimpleNamespace(bootstrap=answer, clock_offset=0)
    notes, left = [], []
    deadline = Deadline(SimpleNamespace(ask_server=lambda: answer, saved=saved, is_replaced=False), notes.append)
    eventually(lambda: left.append(deadline.seconds_left()) or notes)
    deadline.stop()
    assert notes == ["The time is up."]
    assert 0 < max(filter(None, left)) <= 1
