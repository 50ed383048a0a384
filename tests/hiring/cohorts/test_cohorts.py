import re
import uuid
from datetime import timedelta

import msgspec
import pytest
from sqlalchemy import func, update

from tests.support.cohorts import AGREEING, Round
from tests.support.hiring import result_of
from workprint.accounts.principals import OWNER, Principal
from workprint.analysis.score import analyse
from workprint.contract.errors import Conflict
from workprint.contract.results import Bands, HiddenTests, TestOutcome
from workprint.hiring.cohorts.bands import bands_at, withdraw_bands
from workprint.hiring.cohorts.members import get_cohort, standing
from workprint.sessions.imports import import_session
from workprint.sessions.results import latest_revision, load_record
from workprint.store.schema import now
from workprint.store.tables.cohorts import band_versions
from workprint.synthetic.builder import SessionBuilder

CAREFUL = "Independent Solver"
UNSEEN = "".join(f"def scale_{n}(values):\n    return [value * {n} for value in values if value]\n" for n in range(9))


@pytest.fixture
def task(server):
    return Round(server)


def test_a_percentile_needs_twenty_real_sessions_and_counts_no_others(task):
    own = task.add(50)
    for score in [10] * 12 + [50] * 2 + [90] * 4:
        task.add(score)
    outsiders = [
        task.add(1, kind="synthetic"),
        task.add(1, kind="practice"),
        task.add(1, status="invalid"),
        task.add(None),
        task.add(1, manifest_id="imported"),
    ]
    task.add(1, model_version="haci-0", created_at=now() - timedelta(days=9))
    assert task.read(standing, own).below is None
    task.add(90, kind="supervised")
    below = task.read(standing, own).below
    assert (below.successes, below.trials, task.read(get_cohort, task.id).size) == (13, 19, 20)
    assert [task.read(standing, outsider) for outsider in outsiders] == [None] * 5


def test_the_teams_decision_is_its_majority_on_real_sessions(task):
    def panel(*choices, **changes):
        session_id = task.add(50, **changes)
        for reviewer, choice in zip(("admin", "second", "third"), choices, strict=False):
            task.decide(session_id, choice, reviewer)
        return session_id

    outvoted, changed = panel("approve", "reject", "reject"), panel("reject", "needs_followup")
    panel("approve", "reject"), panel("needs_followup"), panel("approve", kind="synthetic")
    task.server.admin.post(f"/api/sessions/{changed}/decision", json={"decision": "approve"}).raise_for_status()
    known = task.known_to()
    assert {outcome.session_id: outcome.approved for outcome in known.outcomes} == {outvoted: False, changed: True}
    assert known.unsettled == 2


def test_the_page_is_the_same_whatever_others_decided_of_a_session_that_the_viewer_has_not(task):
    task.add_decided()
    undecided, colleague = task.add(80), task.server.user(f"colleague-{uuid.uuid4().hex[:8]}")
    pages = []
    for decision in ("approve", "reject"):
        colleague.post(f"/api/sessions/{undecided}/decision", json={"decision": decision}).raise_for_status()
        page = task.server.admin.get(f"/cohorts/{task.id}").raise_for_status().text
        # A form's key is random each time that the page is drawn.
        pages.append(re.sub(r'name="form_key" value="\w+"', "", page))
    assert pages[0] == pages[1]
    assert "Others have decided 1 that you have not" in pages[0]
    assert "12 of 12" not in colleague.get(f"/cohorts/{task.id}").raise_for_status().text
    assert [colleague.post(f"/cohorts/{task.id}/{step}").status_code for step in ("review", "freeze", "withdraw")] == [
        403
    ] * 3


def test_bands_are_frozen_only_from_enough_data_that_was_seen_and_has_not_changed(task):
    task.add_decided(AGREEING[:16])
    with pytest.raises(Conflict, match="Bands need 20"):
        task.review(60, 30)
    seen = task.seen()
    task.add_decided(AGREEING[16:])
    with pytest.raises(Conflict, match="changed while you were looking"):
        task.review(60, 30, seen)
    replaced, stale = task.review(60, 30), task.review(61, 30)
    with pytest.raises(Conflict, match="no longer waits"):
        task.freeze(replaced)
    task.add_decided([(5, "approve")])
    with pytest.raises(Conflict, match="changed after admin reviewed it"):
        task.freeze(stale)
    reviewed = task.review(61, 30)
    assert task.freeze(reviewed, Principal("another admin", "admin")) == 1
    with pytest.raises(Conflict, match="no longer waits"):
        task.freeze(reviewed)


def test_auto_advance_needs_frozen_bands_and_every_other_condition(task):
    def advice(session_id):
        return result_of(task.server, session_id)["policy_recommendation"]

    task.add_decided()
    reviewed = task.review(60, 50)
    assert advice(task.scored(CAREFUL)) == "human-review"
    under_way = task.start()["id"]
    task.freeze(reviewed)
    advanced = task.scored(CAREFUL)
    assert advice(advanced) == "auto-advance"

    assert advice(task.finish(under_way, CAREFUL)) == "human-review"
    assert advice(task.scored(CAREFUL, kind="synthetic")) == "human-review"
    assert advice(task.scored("Blind Copier")) == "human-review"
    flagged = result_of(
        task.server, task.scored(CAREFUL, lambda session: session.pastes(UNSEEN).deletes(UNSEEN).tests())
    )
    assert (flagged["haci_band"], flagged["integrity"]["verdict"]) == ("high", "review")
    assert flagged["policy_recommendation"] == "human-review"

    record = load_record(task.server.installation, advanced)
    for passed, expected in ((True, "auto-advance"), (False, "human-review")):
        hidden = HiddenTests(outcomes=[TestOutcome("sums", passed)])
        record.session_context = msgspec.structs.replace(record.session_context, hidden_tests=hidden)
        assert analyse(record).policy_recommendation == expected
    task.save_manifest(decision_policy={"auto_advance_min_confidence": 1})
    assert advice(task.scored(CAREFUL)) == "human-review"


def test_a_result_keeps_its_bands_through_later_versions_and_a_late_batch(task):
    task.add_decided()
    task.freeze(task.review(60, 30))
    session = task.start()
    task.finish(session["id"], CAREFUL)
    task.freeze(task.review(99, 98))
    assert result_of(task.server, task.scored("Blind Copier"))["bands"]["version"] == f"{task.id}@2"
    withdraw_bands(task.server.installation, OWNER, task.id)
    assert result_of(task.server, task.scored("Blind Copier"))["bands"] == {"high": 70, "medium": 40, "version": None}

    late = [event | {"stream_id": "late", "event_id": f"late-{event['event_id']}"} for event in _beat(session["id"])]
    task.server.client(session["session_token"]).post("/api/events", json={"events": late}).raise_for_status()
    task.server.admin.post(f"/api/sessions/{session['id']}/score").raise_for_status()
    assert task.read(latest_revision, session["id"]).revision == 2
    assert result_of(task.server, session["id"])["bands"] == {"high": 60, "medium": 30, "version": f"{task.id}@1"}


def _beat(session_id):
    return SessionBuilder(session_id, now() - timedelta(minutes=1), streams=["desktop"]).events()


def test_bands_that_were_altered_or_made_for_another_rubric_give_way_to_the_defaults(task):
    def in_force(rubric):
        return task.read(lambda connection: bands_at(connection, task.id, rubric, now()))

    task.add_decided()
    task.freeze(task.review(60, 30))
    rubric = task.read(get_cohort, task.id).rubric
    assert (in_force(rubric)[0].high, in_force("haci-0")[0]) == (60, Bands())
    with task.server.installation.db.write() as connection:
        lowered = func.replace(band_versions.c.frozen, '"high":60', '"high":31')
        connection.execute(update(band_versions).where(band_versions.c.manifest_id == task.id).values(frozen=lowered))
    assert in_force(rubric)[0] == Bands()
    assert "was altered after it was signed" in task.server.admin.get(f"/cohorts/{task.id}").text


def test_a_plain_file_cannot_bring_its_own_bands(server, tmp_path):
    session = SessionBuilder(str(uuid.uuid4()), bands={"high": 1, "medium": 0, "version": "mine@1"}).types(UNSEEN)
    (tmp_path / "session.json").write_bytes(msgspec.json.encode(session.session_file()))
    imported = import_session(server.installation, OWNER, tmp_path / "session.json")
    assert result_of(server, imported.id)["bands"]["version"] is None
