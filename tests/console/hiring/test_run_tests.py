"""The browser workspace's Run Tests button."""

from tests.support.hiring import invite
from tests.support.workspace import Candidate


def test_finding_no_tests_is_not_shown_as_passed(site, page):
    candidate = Candidate(page).starts(invite(site))
    candidate.runs_the_tests("Failed")
    candidate.press("test_adder.py")
    candidate.goes_to_the_end()
    candidate.keys.press("Control+a")
    candidate.keys.type("import unittest")
    candidate.runs_the_tests("No tests found")
