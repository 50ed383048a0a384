from datetime import UTC, datetime, timedelta

import msgspec
import pytest
from msgspec.structs import replace

from workprint.calibration.procedure import Basis, FrozenThresholds, digest, freeze, review, verify
from workprint.contract.errors import BadInput, Conflict
from workprint.contract.signing import SigningKey

NOW = datetime(2027, 1, 4, tzinfo=UTC)
KEY = SigningKey.generate()
BASIS = Basis("bands", digest([41, 77.5]), digest("quartiles"), digest("rubric 1"), samples=2)


class Bands(msgspec.Struct):
    high: float


@pytest.fixture
def frozen():
    return freeze(review(BASIS, Bands(70), "Reviewer", NOW), BASIS, None, KEY, NOW)


def test_frozen_thresholds_verify_after_being_stored(frozen):
    stored = msgspec.json.decode(msgspec.json.encode(frozen), type=FrozenThresholds[Bands])
    assert verify(stored, KEY.public, NOW) == Bands(70)
    assert digest(stored) == digest(frozen)


def test_each_version_names_the_one_it_replaces(frozen):
    second = freeze(review(BASIS, Bands(75), "Reviewer", NOW), BASIS, frozen, KEY, NOW)
    assert (frozen.version, frozen.previous, second.version, second.previous) == (1, None, 2, digest(frozen))


def test_a_review_needs_a_name():
    with pytest.raises(BadInput, match="name"):
        review(BASIS, Bands(70), "  ", NOW)


@pytest.mark.parametrize("part", ["data", "method", "model"])
def test_nothing_is_frozen_that_changed_after_review(part):
    with pytest.raises(Conflict, match=f"{part} changed"):
        freeze(review(BASIS, Bands(70), "Reviewer", NOW), replace(BASIS, **{f"{part}_digest": "0"}), None, KEY, NOW)


def test_one_review_is_frozen_once(frozen):
    with pytest.raises(Conflict, match="already frozen"):
        freeze(frozen.review, BASIS, frozen, KEY, NOW)


def test_any_edit_breaks_the_signature(frozen):
    for edited in (
        replace(frozen, review=replace(frozen.review, thresholds=Bands(10))),
        replace(frozen, review=replace(frozen.review, reviewer="Someone else")),
        replace(frozen, frozen_at=NOW - timedelta(days=1)),
        replace(frozen, version=2),
    ):
        with pytest.raises(Conflict, match="altered"):
            verify(edited, KEY.public, NOW)


def test_another_installations_thresholds_are_refused(frozen):
    with pytest.raises(Conflict, match="another installation"):
        verify(frozen, SigningKey.generate().public, NOW)


def test_thresholds_frozen_after_the_run_began_are_refused(frozen):
    with pytest.raises(Conflict, match="after the run began"):
        verify(frozen, KEY.public, NOW - timedelta(seconds=1))
