"""How well HACI agrees with a team's decisions, and which bands those decisions suggest."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import NormalDist

from msgspec import Struct

from workprint.calibration.statistics import Rate, rate_interval
from workprint.contract.results import Band, Bands
from workprint.hiring.cohorts.outcomes import DecisionOutcome

# The fewest decisions that bands may be based on, in total and of each kind. With fewer, chance would set them.
MIN_OUTCOMES = 20
MIN_OF_EACH = 5
# The minimum share of approvals in the high band, which can advance a candidate, and the maximum in the low band.
HIGH_APPROVED = 0.9
LOW_APPROVED = 0.2

_Z = NormalDist().inv_cdf(0.975)
# Intervals are found to this many steps between 0 and 1.
_STEPS = 10_000


class Concordance(Struct):
    """The probability that an approved session scored above a rejected one, with its 95% interval. Chance is 0.5."""

    estimate: float
    low: float
    high: float
    approved: int
    rejected: int

    @property
    def beats_chance(self) -> bool:
        return self.low > 0.5


def is_enough(outcomes: Sequence[DecisionOutcome]) -> bool:
    approved = sum(outcome.approved for outcome in outcomes)
    return len(outcomes) >= MIN_OUTCOMES and min(approved, len(outcomes) - approved) >= MIN_OF_EACH


def concordance(outcomes: Sequence[DecisionOutcome]) -> Concordance | None:
    """The area under the ROC curve. Its interval is of the score type, which stays wide at perfect agreement."""
    approved, rejected = _scores(outcomes)
    if not approved or not rejected:
        return None
    pairs = len(approved) * len(rejected)
    area = sum(bisect_left(rejected, score) + bisect_right(rejected, score) for score in approved) / (2 * pairs)

    def is_plausible(step: int) -> bool:
        # Hanley and McNeil's variance, with both groups taken to be of the mean size.
        true = step / _STEPS
        spread = 1 + (len(outcomes) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
        return (area - true) ** 2 <= _Z**2 * true * (1 - true) * spread / pairs

    middle = round(area * _STEPS)
    low = bisect_left(range(middle), True, key=is_plausible)
    high = _STEPS - bisect_left(range(_STEPS, middle, -1), True, key=is_plausible)
    return Concordance(area, low / _STEPS, high / _STEPS, len(approved), len(rejected))


def approval_by_band(outcomes: Sequence[DecisionOutcome], bands: Bands) -> dict[Band, Rate | None]:
    found: dict[Band, list[bool]] = {"high": [], "medium": [], "low": []}
    for outcome in outcomes:
        found[bands.band_of(outcome.haci)].append(outcome.approved)
    return {band: rate_interval(sum(each), len(each)) if each else None for band, each in found.items()}


def suggest(outcomes: Sequence[DecisionOutcome]) -> Bands | None:
    """The widest high and low bands that the decisions support, or None if they support none."""
    agreement = concordance(outcomes)
    if not (is_enough(outcomes) and agreement and agreement.beats_chance):
        return None
    approved, rejected = _scores(outcomes)

    def share_approved(start: float, end: float) -> float | None:
        yes, no = (bisect_left(scores, end) - bisect_left(scores, start) for scores in (approved, rejected))
        return yes / (yes + no) if yes + no >= MIN_OF_EACH else None

    # The high band starts at an approved session, and the low one ends at a rejected one.
    starts = (int(score) for score in approved if score >= 2)
    high = next((start for start in starts if (share_approved(start, 101) or 0) >= HIGH_APPROVED), None)
    if high is None:
        return None
    ends = (min(int(score) + 1, high - 1) for score in reversed(rejected) if score < high)
    lows = (end for end in ends if (share := share_approved(0, end)) is not None and share <= LOW_APPROVED)
    return Bands(high, next(lows, 1))


def _scores(outcomes: Sequence[DecisionOutcome]) -> tuple[list[float], list[float]]:
    """The sorted scores of the approved sessions, and those of the rejected ones."""
    return sorted(o.haci for o in outcomes if o.approved), sorted(o.haci for o in outcomes if not o.approved)
