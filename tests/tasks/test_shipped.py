"""Each shipped task is added and taken, which tries every task language from end to end."""

import re
import tempfile
from datetime import timedelta
from pathlib import Path

import pytest
from msgspec import structs

from tests.support.environments import SHARED_ENVIRONMENTS
from tests.support.hiring import join, result_of, submit
from tests.support.server import serving
from workprint.accounts.principals import OWNER
from workprint.contract.settings import load_settings
from workprint.hiring.invitations.lifecycle import InviteeDetails, NewInvitations, invite
from workprint.sandbox.environments import prepare_environment
from workprint.stages import open_installation
from workprint.store.schema import now
from workprint.synthetic.builder import SessionBuilder
from workprint.tasks import practice, rebuilding, suite
from workprint.tasks.files import read_path
from workprint.tasks.library import add_task, get_task
from workprint.tasks.reading import practice_task, shipped_names, shipped_task, task_languages

# The first run on a machine downloads the toolchain.
pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

# For each task, the files that its statement and one source file would lead to.
PLAUSIBLE_ANSWERS = Path(__file__).with_name("plausible")

# How many hidden tests each task has, and the ones that its plausible answer fails.
HIDDEN_TESTS = {
    "partial-refunds": (
        10,
        {
            "a discount that does not divide among equal lines",
            "the first units back carry the spare cents",
            "a gift card takes no discount",
            "a gift card neither holds back shipping nor earns it twice",
            "one product in two boxes",
            "unit by unit, the refunds add up to what was paid",
        },
    ),
    "meter-readings": (
        10,
        {
            "an estimate that was too high",
            "a flat with only estimates, and one with a single reading",
            "a new meter with a lower dial",
            "a refurbished meter with a higher dial",
            "radios in different time zones",
            "a correction in another time zone",
            "a name typed by hand",
            "everything at once",
        },
    ),
    "profile-cache": (
        11,
        {
            "a loader that throws at once",
            "an old load that fails leaves the new one alone",
            "an unfinished load takes no room",
            "a slow load is shared, and its value lives from its arrival",
        },
    ),
    "contact-merge": (
        9,
        {"test_the_latest_consent_counts", "test_an_old_unsubscribe_link_still_works", "test_referral_rewards_move"},
    ),
    "invoice-reminders": (
        8,
        {
            "the same number in another book is another invoice",
            "a disputed invoice is never chased",
            "more than twenty can be chased at once",
            "after a failure part of the way only the unsent stay ticked",
        },
    ),
    "ticket-pages": (8, {"TestPagesKeepTicketsImportedForTheSameDay", "TestPagesLeaveEveryTicketReachableByItsID"}),
    "shift-pay": (
        7,
        {
            "aShiftOverTheTurnOfTheWeekIsSplit()",
            "aBreakCountsInTheWeekThatItWasTaken()",
            "nightsWhenTheClocksChangeArePaidAsWorked()",
            "theLastCorrectionStands()",
            "aShiftOnTheWrongBadgeIsPaidOnce()",
        },
    ),
    "stock-holds": (
        8,
        {
            "a_lot_in_quarantine_stays",
            "food_needs_fourteen_days_left",
            "two_lines_cannot_both_have_the_last_bag",
            "a_kit_and_its_part_make_one_pick_from_a_lot",
            "an_order_sent_twice_is_held_once",
        },
    ),
    "monthly-takings": (
        7,
        {
            "test_a_repeated_delivery_counts_once",
            "test_the_month_turns_at_the_shops_midnight",
            "test_trial_orders_are_not_money",
        },
    ),
    # C++ has no task but its practice one.
    "practice-cpp": (2, {"SmallLetters"}),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("shipped"), environments=SHARED_ENVIRONMENTS) as server:
        yield server


@pytest.fixture(autouse=True)
def _no_search_for_flaky_tests(monkeypatch):
    monkeypatch.setattr(suite, "MAX_SOLUTION_RUNS", 1)


def start(site, task_id, **joining):
    body = {"task_id": task_id, "invitees": [{"candidate": "Candidate"}]}
    link = site.admin.post("/api/invitations", json=body).raise_for_status().json()[0]["link"]
    return join(site, link, **joining).raise_for_status().json()


def run_tests(site, admitted, changed):
    path = f"/api/sessions/{admitted['session_id']}/test-runs"
    answer = site.client(admitted["session_token"]).post(path, json={"files": changed, "deleted": []})
    return answer.raise_for_status().json()


def hand_in(site, admitted, changed):
    """Gives each hidden test's outcome, by its name without its file or class."""
    began = now() - timedelta(minutes=10)
    builder = SessionBuilder(admitted["session_id"], began, files=admitted["files"], streams=["ide"])
    for path, text in changed.items():
        builder.opens(path).overwrites(text, "paste").saves()
    site.client(admitted["session_token"]).post("/api/events", json={"events": builder.events()}).raise_for_status()
    submit(site, admitted)
    outcomes = result_of(site, admitted["session_id"])["hidden_tests"]["outcomes"]
    return {re.split(" > |::", each["name"])[-1]: each for each in outcomes}


def failed(outcomes):
    return {name for name, outcome in outcomes.items() if not outcome["passed"]}


@pytest.mark.parametrize("name", [*shipped_names(), "practice-cpp"])
def test_a_right_a_plausible_and_a_broken_answer_each_get_their_outcomes(site, name):
    task = practice_task("cpp") if name == "practice-cpp" else shipped_task(name)
    count, caught = HIDDEN_TESTS[name]
    added = add_task(site.installation, OWNER, task)
    with site.installation.db.read() as connection:
        stored = get_task(connection, name, added.version)
    assert (added.hidden_tests, stored.notes, stored.left_out) == (count, [], [])
    assert added.starter_passes <= 2

    right = hand_in(site, start(site, name), task.solution)
    assert (len(right), failed(right)) == (count, set())

    plausible = {path: file.data.decode() for path, file in read_path(PLAUSIBLE_ANSWERS / name).items()}
    admitted = start(site, name)
    visible = run_tests(site, admitted, plausible)
    assert visible["outcome"] == "passed", visible["output"]
    wrong = hand_in(site, admitted, plausible)
    assert (wrong.keys(), failed(wrong)) == (right.keys(), caught)

    broken = hand_in(
        site, start(site, name), {path: f"{text}\n) unfinished (\n" for path, text in task.solution.items()}
    )
    assert failed(broken) == right.keys()
    # The reviewer is shown the compiler's complaint.
    assert all(re.search(r"(?i)error|\.go:\d+:\d+", each["detail"]) for each in broken.values()), broken


@pytest.mark.parametrize("language", task_languages())
def test_a_practice_run_is_in_the_tasks_language_and_starts_with_a_failing_test(site, language):
    task = practice_task(language)
    terms = structs.replace(task.terms, id=f"open-{language}", packages=[], setup=None, test_command="true")
    add_task(site.installation, OWNER, structs.replace(task, terms=terms, solution={}, hidden=[], hidden_files={}))
    admitted = start(site, terms.id, practice=True)
    assert (admitted["manifest"]["language"], admitted["test_command"]) == (language, task.terms.test_command)
    for files, outcome in [({}, "failed"), (task.solution, "passed")]:
        run = run_tests(site, admitted, files)
        assert run["outcome"] == outcome, run["output"]


def test_a_shipped_task_shares_its_packages_with_the_practice_run():
    for task in map(shipped_task, shipped_names()):
        assert practice_task(task.terms.language).terms.packages in ([], task.terms.packages)


@pytest.fixture
def installation(monkeypatch):
    # An empty cache, outside pytest's folders, which the sandbox's user may not enter.
    with tempfile.TemporaryDirectory() as cache:
        Path(cache).chmod(0o755)
        monkeypatch.setenv("WORKPRINT_ENVIRONMENTS", f"{cache}/environments")
        opened = open_installation(load_settings())
        yield opened
        opened.db.close()


def use_practice_with_setup(monkeypatch, setup):
    task = practice_task("python")
    task = structs.replace(task, terms=structs.replace(task.terms, setup=setup))
    for module in (practice, rebuilding):
        monkeypatch.setattr(module, "practice_task", lambda language: task)
    return task


def test_adding_a_task_leaves_nothing_to_build_for_its_practice_run(installation, monkeypatch):
    task, steps = use_practice_with_setup(monkeypatch, "touch installed"), []
    add_task(installation, OWNER, practice_task("python"))
    prepare_environment(installation.settings, task, steps.append)
    assert steps == []


def test_a_task_is_added_with_a_note_if_its_practice_run_cannot_be_built(installation, monkeypatch):
    use_practice_with_setup(monkeypatch, "echo the registry is down; exit 1")
    added = add_task(installation, OWNER, practice_task("python"))
    with installation.db.read() as connection:
        [note] = get_task(connection, added.id, added.version).notes
    assert note.startswith("The practice run could not be built") and "the registry is down" in note


def test_a_new_node_builds_the_practice_run_only_once_someone_is_invited(installation, monkeypatch):
    added = add_task(installation, OWNER, practice_task("python"))
    task, steps = use_practice_with_setup(monkeypatch, "touch installed"), []
    rebuilding.rebuild_environments(installation)
    assert not list(installation.settings.environments.glob("starter-*"))

    invite(installation.db, OWNER, NewInvitations(added.id, [InviteeDetails("Candidate")]), "http://localhost")
    rebuilding.rebuild_environments(installation)
    prepare_environment(installation.settings, task, steps.append)
    assert steps == []
