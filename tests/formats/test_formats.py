"""What each released format stored opens whole today. The samples are never rewritten."""

import hashlib
import json
import zipfile
from pathlib import Path

import pytest

from tests.support.server import PASSWORD, serving, workprint
from workprint.accounts.passwords import sign_in
from workprint.analysis import rubric
from workprint.sessions.deliveries import COMMON_TEXT
from workprint.store.migrations import FOLDER

SAMPLES = sorted(Path(__file__).parent.glob("[0-9]*"))
each_format = pytest.mark.parametrize("sample", SAMPLES, ids=lambda folder: folder.name)


def as_then(today, then):
    """Today's answer, without the keys that were added since."""
    if isinstance(today, dict) and isinstance(then, dict):
        return {key: as_then(today[key], then[key]) for key in then if key in today}
    if isinstance(today, list) and isinstance(then, list) and len(today) == len(then):
        return list(map(as_then, today, then))
    return today


def test_the_current_format_has_its_samples():
    assert SAMPLES[-1].name == max(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py"))


@each_format
@pytest.mark.slow
def test_a_stored_database_opens_whole(sample, new_database, tmp_path):
    expected = json.loads((sample / "expected.json").read_text())
    if url := new_database():
        workprint("restore", sample / "backup.zip", env={"WORKPRINT_DATABASE_URL": url})
    else:
        zipfile.ZipFile(sample / "backup.zip").extractall(tmp_path / "data")

    with serving(tmp_path, url) as server:
        admin = server.client(expected["token"])
        for path, then in expected["answers"].items():
            if "candidate_id" in then and "haci_score" in then and then["haci_score"] is None:
                # The upgrade takes the archetype from a session that has no score.
                then["predicted_archetype"] = None
            assert as_then(admin.get(path).json(), then) == then, path
        pages = [admin.get(f"/sessions/{each['id']}").raise_for_status() for each in admin.get("/api/sessions").json()]
        assert not any("On an earlier result" in page.text for page in pages)
        assert "A pinned note" in "".join(page.text for page in pages)
        assert [each["candidate"] for each in admin.get("/api/invitations").json()] == ["Sample invitee"]
        assert sign_in(server.installation.db, "reviewer", PASSWORD, "127.0.0.1")


@pytest.mark.slow
def test_a_score_from_an_earlier_rubric_stands_alone_until_an_admin_scores_it_again(tmp_path):
    zipfile.ZipFile(SAMPLES[0] / "backup.zip").extractall(tmp_path / "data")
    with serving(tmp_path) as server:
        admin = server.admin
        # Nothing of this test's listens at the sample's webhook.
        for webhook in admin.get("/api/webhooks").json():
            admin.delete(f"/api/webhooks/{webhook['id']}").raise_for_status()
        session_id = next(each["id"] for each in admin.get("/api/sessions").json() if each["haci_score"])
        page, api = f"/sessions/{session_id}", f"/api/sessions/{session_id}"
        admin.post(f"{api}/decision", json={"decision": "approve"})

        def seen():
            text = admin.get(page).text + admin.get(f"{page}/report").text
            told = [
                words in text for words in ("of code were added", "First prompt", "What does this", "last test run")
            ]
            return "earlier rubric (haci-1)" in text, any(told), admin.get(f"{api}/decision").json()["outdated"]

        assert admin.post(f"{api}/score").json()["model_version"] == "haci-1"
        assert seen() == (True, False, False)
        admin.post(f"{page}/score")
        assert admin.get(f"{api}/scoring").json()["model_version"] == rubric.VERSION
        assert seen() == (False, True, True)


@each_format
@pytest.mark.slow
def test_a_stored_export_verifies_and_imports_whole(sample):
    expected = json.loads((sample / "expected.json").read_text())
    workprint("verify", sample / "export.json", "--key", expected["key"])

    session_id = workprint("import", sample / "export.json").stdout.strip()

    then, today = (
        expected["answers"][f"/api/sessions/{session_id}/scoring"],
        json.loads(workprint("report", "--json").stdout),
    )
    assert today["source_mix"] == then["source_mix"]
    assert [file["sha256"] for file in today["files"].values()] == [file["sha256"] for file in then["files"].values()]


def test_the_text_that_stored_rows_refer_to_has_not_changed():
    digest = hashlib.sha256(COMMON_TEXT.as_bytes()).hexdigest()
    assert digest == "bd2b4ea037faff996e86ce5965ba96b31f40ea7199be8320f41bdb91d7303f42"
