"""What the session page says about test runs is true of the final code."""

from tests.analysis.test_runs import fixed, unobserved
from tests.languages.test_reports import REPORTS
from workprint.synthetic.scripts.brief import CODE


def page_of(site, story):
    return site.admin.get(f"/sessions/{site.scored(lambda session: story(session.types(CODE).saves()))}").text


def test_a_pass_gets_its_tick_only_if_the_code_stayed_as_it_was(site):
    assert "Their last test run passed" in page_of(site, lambda session: session.tests())
    page = page_of(site, lambda session: session.tests().deletes(" + 1").saves())
    assert "Their last test run passed" not in page
    assert "The code changed after the last test run that was recorded, which passed." in page


def test_a_run_that_found_no_tests_did_not_pass(site):
    def finds_none(session):
        for row in (row for row in REPORTS.values() if row["outcome"] == "no_tests"):
            session.runs(row["command"], row["exit_code"], row["output"], "test")

    page = page_of(site, finds_none)
    assert not any(words in page for words in ("test run passed", "Passed", "A command succeeded", "badge bad"))


def test_runs_that_could_not_be_seen_show_as_not_measured(site):
    page = page_of(site, lambda session: fixed(unobserved(session)))
    assert page.count("Not measured</span>") == 2
    assert "Whether they ran the code is not known" in page
    assert not any(words in page for words in ("never ran", "never run", "No command was run"))
