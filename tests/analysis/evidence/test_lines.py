import pytest

from workprint.analysis.evidence.citations import Citations
from workprint.analysis.evidence.lines import line_history
from workprint.analysis.evidence.listings import listings
from workprint.analysis.facts import SessionFacts
from workprint.contract.errors import NotFound
from workprint.synthetic.builder import SessionBuilder

ANSWER = "def mean(values):\n    total = sum(values)\n    return total / len(values)\n"


def history(session, number, ms=None):
    facts = SessionFacts.of(session.record())
    return line_history(facts, Citations(facts, imported=False), "main.py", number, ms or facts.timeline.duration_ms)


def takes_the_answer():
    session = SessionBuilder().asks("What is a mean?", "An average.").tests()
    return session.asks("Write mean", f"```python\n{ANSWER}```").pastes(ANSWER)


def test_a_pasted_line_leads_to_its_own_prompt_and_an_earlier_run_is_no_check():
    line = history(takes_the_answer(), 2)
    assert (line.mark.origin, line.mark.via, line.prompt.quote) == ("ai", "pasted", "Write mean")
    assert (line.at_first, line.at_last, line.runs) == (None, "    total = sum(values)", [])


def test_a_corrected_line_shows_what_it_was_and_only_runs_after_the_correction():
    session = takes_the_answer().tests(passed=False)
    before = session.elapsed_ms
    session.replaces("len(values)", "max(len(values), 1)").tests(passed=False).tests().tests()

    now, then = history(session, 3), history(session, 3, before)
    assert (now.at_first, now.at_last) == ("    return total / len(values)", now.text)
    assert [outcome.run.passed for outcome in now.runs] == [False, True]
    assert (then.at_first, then.at_last) == (None, "    return total / max(len(values), 1)")


def test_a_run_after_a_line_was_changed_did_not_run_it_as_it_stood():
    session = takes_the_answer()
    before = session.elapsed_ms
    session.replaces("sum(values)", "math.fsum(values)").tests()
    assert history(session, 2, before).runs == []


def test_a_line_shortened_after_two_runs_counts_only_the_run_after_that():
    session = takes_the_answer().tests().tests().deletes(" / len(values)").tests(passed=False)
    assert [outcome.run.passed for outcome in history(session, 3).runs] == [False]


def test_a_line_deleted_before_any_run_was_not_run():
    session = takes_the_answer()
    before = session.elapsed_ms
    line = history(session.deletes("    total = sum(values)\n").tests(), 2, before)
    assert (line.at_last, line.runs) == (None, [])


def test_a_line_copied_from_a_page_names_the_page():
    session = SessionBuilder(streams=("ide", "browser"))
    session.emit("browser", "browser.clipboard.copy", selected_text=ANSWER, url="https://example.com/mean")
    line = history(session.pastes(ANSWER), 1)
    assert (line.mark.origin, line.source.event.payload.url) == ("external", "https://example.com/mean")


@pytest.mark.parametrize("number", [0, 4, 99])
def test_a_blank_or_missing_line_has_no_history(number):
    with pytest.raises(NotFound):
        history(takes_the_answer(), number)


def test_a_listing_holds_the_final_text_with_each_lines_origins():
    session = SessionBuilder(files={"main.py": "# 😀\r\n", "untouched.py": "x = 1\n"})
    session.asks("Write mean", ANSWER).pastes(ANSWER).replaces("sum", "fsum")
    [(path, lines)] = listings(SessionFacts.of(session.record())).items()
    assert ["".join(part.text for part in line.parts) for line in lines] == session.files[path].splitlines()
    assert [line.origins for line in lines] == [[], ["ai"], ["ai", "typed"], ["ai"]]
