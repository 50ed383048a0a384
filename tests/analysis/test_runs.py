"""Ordinary ways of running code cost nothing, and what cannot be seen is not held against anyone."""

import pytest

from tests.languages.test_reports import REPORTS
from tests.languages.test_shell import TABLE
from tests.support.origins import origins
from workprint.analysis.facts import SessionFacts
from workprint.analysis.score import analyse
from workprint.analysis.story import build_story
from workprint.contract.reading import read_record
from workprint.synthetic.builder import SessionBuilder
from workprint.synthetic.scripts.brief import CODE, TASK
from workprint.synthetic.scripts.steps import fenced

OTHER_BRANCH = "import json\n\ndef load_settings(path):\n    with open(path) as file:\n        return json.load(file)\n"


def typed():
    return SessionBuilder(problem_statement=TASK).types(CODE).saves()


def pasted():
    return SessionBuilder(problem_statement=TASK).asks("do it", fenced(CODE, "Here:")).pastes(CODE).saves()


def fixed(session):
    return session.moves_after(" in text").types(".lower()").saves()


def started(session, command):
    return session.waits(10).emit("ide", "ide.task.started", command=command)


def ended(session, command, exit_code=0, output=None):
    return session.emit("ide", "ide.task.ended", command=command, exit_code=exit_code, output=output).waits(10)


def rewritten(session, command, text, exit_code=0):
    return ended(started(session, command).overwrites(text), command, exit_code)


def unobserved(session):
    return session.emit("ide", "ide.terminal.unobserved", shell="powershell")


def scores(session):
    found = analyse(session.record()).dimensions
    return found.verification.score, found.ownership.score, found.debugging.score


def story(session):
    return " ".join(sentence.text for sentence in build_story(SessionFacts.of(session.record())).sentences)


def case(shared, name):
    return read_record((shared / "cases" / "scoring" / f"{name}.json").read_bytes())


@pytest.mark.parametrize(
    ("name", "outcomes", "verification", "debugging"),
    [
        ("watcher-started-first", [None] * 10 + [True], 100, None),
        ("watcher-quit", [False, True], 100, 100),
        ("windows-launcher", [True], 100, None),
        ("selected-tests", [True], 100, None),
        ("interrupted", [True, None], 100, None),
        ("powershell-not-found", [True], 100, None),
        ("no-tests-found", [], 0, None),
        ("piped-broken-suite", [False], 40, 0),
        ("lint-fix", [True], 100, None),
    ],
)
def test_a_shared_case_gives_its_result(shared, name, outcomes, verification, debugging):
    assert [run.passed for run in SessionFacts.of(case(shared, name)).runs] == outcomes
    result = analyse(case(shared, name))
    found = result.dimensions
    assert (found.verification.score, found.ownership.score, found.debugging.score) == (verification, 100, debugging)
    assert result.integrity.verdict == "clean"


def test_a_command_that_lost_its_end_excuses_no_later_file(shared):
    assert analyse(case(shared, "command-never-ended")).integrity.flags == ["suspicious_bulk_paste"]


@pytest.mark.parametrize(("command", "flags"), [("tsc --watch", []), ("protoc a.proto", ["suspicious_bulk_paste"])])
def test_only_a_compiler_left_watching_goes_on_writing_files(command, flags):
    session = started(typed(), command).waits(120).emit("ide", "ide.file.created", "file:a.py", text=OTHER_BRANCH * 5)
    assert analyse(session.record()).integrity.flags == flags


def test_every_usual_spelling_of_a_test_command_is_a_test_run_whatever_the_recorder_called_it():
    session = typed()
    for command in TABLE["test"]["kept"]:
        session.runs(command, 0, "3 passed in 0.1s", "other")
    found = [(run.command, run.is_test, run.passed) for run in SessionFacts.of(session.record()).runs]
    assert found == [(command, True, True) for command in TABLE["test"]["kept"]]


@pytest.mark.parametrize(
    "name", [name for name, row in REPORTS.items() if row["outcome"] not in ("failed", "unknown")], ids=str
)
def test_typos_gates_ctrl_c_and_quitting_a_watcher_are_no_failures(name):
    row = REPORTS[name]
    session = typed().runs(row["command"], row["exit_code"], row["output"], "other")
    verification, _, debugging = scores(session)
    assert debugging is None
    assert verification == {"passed": 100, "interrupted": 70}.get(row["outcome"], 0)


def test_a_linters_complaint_is_no_failure_and_no_run():
    assert scores(typed().runs("ruff check", 1, "Found 1 error.", "build")) == (0, 100, None)


@pytest.mark.parametrize(
    ("command", "old", "new"),
    [
        ("ruff check --fix", "counts = {}", "counts: dict[str, int] = dict()"),
        ("npm run lint -- --fix", "counts = {}", "counts: dict[str, int] = dict()"),
        ("sed -i s/counts/occurrences_by_word/g main.py", "counts", "occurrences_by_word"),
        (
            "sed -i 's/text.split()/text.casefold().translate(punctuation_removed_table).splitlines()/' main.py",
            "text.split()",
            "text.casefold().translate(punctuation_removed_table).splitlines()",
        ),
    ],
)
def test_a_linter_or_sed_leaves_the_code_whose_it_was(command, old, new):
    assert old in CODE
    own = rewritten(typed(), command, CODE.replace(old, new), exit_code=1).tests()
    assert scores(own) == (100, 100, None)
    assert set(origins(own)) == {"typed", "tool"}
    assert scores(rewritten(pasted(), command, CODE.replace(old, new)).tests())[1] == 0


def test_new_code_that_arrives_beside_a_linter_is_still_from_outside():
    session = rewritten(typed(), "cp ~/other.py main.py && ruff check --fix", CODE + OTHER_BRANCH)
    assert "external" in origins(session)
    assert scores(session)[1] < 70


def visits_a_branch(session, passes=None):
    own = session.text
    rewritten(session, "git checkout other", OTHER_BRANCH).saves()
    if passes is not None:
        session.tests(passes)
    return rewritten(session, "git checkout -", own).saves()


@pytest.mark.parametrize("passes_there", [None, True, False])
@pytest.mark.parametrize("after_step", range(5))
def test_a_checkout_to_a_branch_and_back_changes_no_score(after_step, passes_there):
    steps = [lambda s: s, lambda s: s.tests(False), fixed, lambda s: s.tests(), lambda s: s.tests()]
    session = typed()
    for number, step in enumerate(steps):
        step(session)
        if number == after_step:
            visits_a_branch(session, passes_there)
    assert scores(session) == (100, 100, 100)
    assert set(origins(session)) == {"typed"}


def test_a_file_that_a_checkout_deletes_and_brings_back_keeps_its_origins():
    session = fixed(typed().tests(False)).emit("ide", "ide.file.deleted", "file:main.py")
    session.emit("ide", "ide.file.created", "file:other.py", text=OTHER_BRANCH)
    session.emit("ide", "ide.file.deleted", "file:other.py")
    assert scores(session.emit("ide", "ide.file.created", "file:main.py", text=session.text).tests()) == (100, 100, 100)


def test_a_run_is_not_credited_to_edits_that_were_not_saved():
    session = SessionBuilder().saves().types(CODE).tests(False).tests().saves()
    assert scores(session) == (0, 100, None)
    assert "5 lines changed after the last run" in story(session)


def test_saved_text_is_followed_through_a_rename():
    session = SessionBuilder().saves().types(CODE).emit("ide", "ide.file.renamed", "file:main.py", to="words.py")
    assert scores(session.emit("ide", "ide.document.saved", "file:words.py").tests())[0] == 100


def test_in_the_browser_workspace_every_edit_is_saved():
    record = SessionBuilder(streams=("ide",)).saves().types(CODE).tests().record()
    for event in record.events:
        event.stream_id = "web-0123456789ab"
    assert analyse(record).dimensions.verification.score == 100


@pytest.mark.parametrize(
    ("afterwards", "changed"),
    [
        (lambda s: s.saves(), False),
        (lambda s: s.types("# done\n").saves(), False),
        (lambda s: s.opens("notes.md").types("All done").saves(), False),
        (lambda s: s.deletes("    return counts\n").saves(), True),
        (lambda s: s.deletes(" + 1"), True),
        (lambda s: s.deletes(" + 1").tests().saves(), True),
        (lambda s: s.deletes(" + 1").saves().tests(), False),
        (lambda s: s.emit("ide", "ide.file.deleted", "file:main.py"), True),
    ],
)
def test_whether_the_code_changed_after_the_last_run(afterwards, changed):
    facts = SessionFacts.of(afterwards(typed().tests()).record())
    assert facts.changed_since(facts.runs[-1]) == changed


def test_the_summary_says_that_passing_code_was_changed_afterwards():
    session = typed().tests().deletes(" + 1").saves()
    assert "passed. The code changed after that." in story(session)
    reason = analyse(session.record()).dimensions.verification.reason
    assert reason == "Every added line ran, but the code changed after the last run."


UNSEEN = {
    "a terminal without shell integration": lambda: unobserved(SessionBuilder()).types(CODE).saves(),
    "an alias": lambda: typed().runs("pt", 1, "", "other"),
    "a prompt": lambda: typed().runs("python", 0, ">>> ", "other"),
    "a line with a syntax error": lambda: typed().runs("foreach ($n in 1..3) { go-on 'x }", 1, "", "other"),
    "npm test, still going at the end": lambda: started(SessionBuilder(), "npm test").types(CODE).saves(),
}


@pytest.mark.parametrize("way", UNSEEN)
def test_runs_that_cannot_be_seen_are_unmeasured_and_cost_nothing(way):
    session = UNSEEN[way]()
    result = analyse(session.record())
    assert (result.haci_score, result.dimensions.verification.score, result.integrity.verdict) == (100, None, "clean")
    assert "not known" in result.dimensions.verification.reason
    assert result.feature_vector.signal_values["iteration_cycle_count"] is None
    assert "never" not in story(session)


def test_a_watcher_still_going_at_the_end_ran_the_code_with_no_known_result():
    session = started(SessionBuilder(), "ptw").types(CODE).saves()
    assert scores(session) == (None, 100, None)
    assert "They ran the tests twice." in story(session)


def test_an_unobserved_terminal_takes_nothing_from_what_was_seen_and_accuses_of_nothing():
    assert scores(unobserved(fixed(typed().tests(False)).tests())) == (100, 100, 100)
    assert scores(unobserved(fixed(typed().tests(False)))) == (None, 100, None)
    assert scores(unobserved(fixed(typed().tests()))) == (100, 100, None)
    session = unobserved(pasted())
    result, told = analyse(session.record()), build_story(SessionFacts.of(session.record()))
    assert result.predicted_archetype != "Blind Copier"
    assert result.feature_vector.signal_values["run_compile_events"] is None
    assert any("could not be recorded" in note for note in result.integrity.notes)
    assert "unrun" not in [moment.kind for moment in told.moments]
    assert not any("never run" in question.why for question in told.questions)


def test_an_unobserved_terminal_does_not_hide_a_failure_that_no_change_followed():
    assert scores(unobserved(typed().tests(False)))[2] == 0


def test_an_unknown_command_excuses_only_the_code_before_it():
    assert scores(SessionBuilder().runs("pt", 0, "", "other").types(CODE).saves())[0] == 0
    assert scores(typed().tests(False).runs("pt", 0, "", "other")) == (40, 100, 0)
