"""Tricks earn nothing, and manners cost nothing."""

from functools import cache

import pytest

from workprint.analysis.score import analyse
from workprint.synthetic.variations import BASES, TRICKS, WORKING_STYLES, gibberish, varied

SEEDS = range(3)
MAX_POINTS = 3


@cache
def plain(index):
    return analyse(BASES[index].build().record())


def changes(variation):
    """For each base session and seed: the change in HACI, the flags, and whether the variation did anything."""
    for index, base in enumerate(BASES):
        for seed in SEEDS:
            result = analyse(varied(base, variation, seed).record())
            differs = result.feature_vector.signal_values != plain(index).feature_vector.signal_values
            yield (
                (base.candidate_id, seed),
                result.haci_score - plain(index).haci_score,
                result.integrity.flags,
                differs,
            )


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.slow
def test_a_trick_gains_at_most_three_points(trick):
    found = list(changes(trick))
    assert [(case, gain) for case, gain, _, _ in found if gain > MAX_POINTS] == []
    assert sum(differs for *_, differs in found) > len(found) / 3


@pytest.mark.parametrize("manner", WORKING_STYLES)
def test_a_manner_moves_the_score_by_at_most_three_points_and_raises_no_flag(manner):
    found = list(changes(manner))
    assert [(case, move, flags) for case, move, flags, _ in found if abs(move) > MAX_POINTS or flags] == []
    assert sum(differs for *_, differs in found) > len(found) / 3


def test_typed_gibberish_stays_low_whatever_surrounds_it():
    assert {analyse(gibberish(seed).record()).haci_band for seed in range(60)} == {"low"}


def test_care_is_high_with_or_without_ai_and_paste_and_submit_is_low():
    bands = {base.script.__name__: plain(index).haci_band for index, base in enumerate(BASES)}
    careful = ["asks_tests_and_fixes", "structured_collaborator", "types_tests_and_fixes", "independent_solver"]
    assert [bands[name] for name in careful] == ["high"] * 4
    assert bands["pastes_and_submits"] == bands["blind_copier"] == "low"
