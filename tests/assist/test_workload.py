from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from workprint.assist.desktop.drawing import WIDTH, draw
from workprint.assist.records import MAX_SEED, mode_of
from workprint.assist.workload import FAMILIES, VERSION, scenario, sequence_digest
from workprint.calibration.statistics import rate_interval

MANY = [scenario(3, index) for index in range(5000)]


def test_a_change_to_the_scenarios_needs_a_new_version():
    assert (VERSION, sequence_digest(0, 50)) == (1, "1c4cbe93c08e2d3910570ed33bbcf68602b6ef24c5e43ccb81a0cbd19b64df55")


def test_another_seed_gives_other_scenarios():
    assert sequence_digest(1, 5) != sequence_digest(2, 5)


def test_there_are_thousands_of_distinct_scenarios():
    assert len({each.steps for each in MANY}) == len(MANY)


def test_some_take_several_steps_and_some_change_unprompted():
    assert {each.family for each in MANY if len(each.steps) > 1} == {"form", "roll-out"}
    assert {each.family for each in MANY if each.steps[0].lead_in} == {"alert", "roll-out"}


def test_every_mode_gets_every_family_equally():
    assert set(Counter((mode_of(index), MANY[index].family) for index in range(300)).values()) == {20}


def test_in_each_family_no_name_button_or_position_is_right_more_often():
    for family in FAMILIES:
        steps = [step for each in MANY if each.family == family for step in each.steps]
        positions = [[row[0] for row in step.screen.rows].index(step.state) for step in steps]
        clicks = [step.action.value for step in steps if step.action.kind == "click"]
        for answers in ([step.state for step in steps], positions, clicks):
            counts = Counter(answers)
            assert len(counts) == 4
            for count in counts.values():
                share = rate_interval(count, len(answers), 0.9999)
                assert share.low < 0.25 < share.high


@given(st.integers(0, MAX_SEED), st.integers(0, 300_000))
def test_the_right_action_stands_on_the_right_row_and_no_screen_repeats(seed, index):
    steps = scenario(seed, index).steps
    for step in steps:
        assert [row[0] for row in step.screen.rows if row[2] == step.action.value] == [step.state]
        assert not {row[1] for passing in step.lead_in for row in passing.screen.rows} & {"failed", "100"}
    screens = [screen for step in steps for screen in step.screens]
    assert len(set(screens)) == len(screens)


def test_every_instruction_fits_the_window():
    for screen in {step.screen.instruction: step.screen for each in MANY[:100] for step in each.steps}.values():
        assert draw(screen).crop((WIDTH - 12, 50, WIDTH, 90)).getextrema() == (255, 255)
