"""Computes the HACI score: the weighted mean of direction, verification, ownership and debugging."""

from dataclasses import dataclass

from msgspec.structs import asdict, replace

from workprint.analysis.facts import SessionFacts
from workprint.analysis.rubric.debugging import Episode, debugging, find_episodes
from workprint.analysis.rubric.direction import direction
from workprint.analysis.rubric.ownership import Engagement, engagement, ownership
from workprint.analysis.rubric.verification import verification
from workprint.contract.results import Contribution, Dimension, Dimensions

# Changes whenever the same record could get another result.
VERSION = "haci-2.1"

# Verification and ownership apply to every session, so they weigh most. A dimension with no score is left out.
WEIGHTS = {"direction": 0.2, "verification": 0.3, "ownership": 0.3, "debugging": 0.2}
# Less than about one line shows nothing of how someone works.
MIN_CODE_CHARS = 40
# If less than this share of the added text reads as code, all scores are scaled down. Real work has some that does not,
# such as markup.
FULL_SCORE_CODE_SHARE = 0.6


@dataclass
class Assessment:
    dimensions: Dimensions
    haci: float | None
    # Why there is no score.
    reason: str | None
    # Each dimension's points of HACI, the largest first.
    contributions: list[Contribution]
    # The taken lines that earned partial credit for ownership, by their index in `facts.lines`.
    engaged: dict[int, Engagement]
    episodes: list[Episode]


def assess(facts: SessionFacts) -> Assessment:
    engaged, episodes = engagement(facts), find_episodes(facts)
    if facts.added_chars < MIN_CODE_CHARS:
        reason = f"Under {MIN_CODE_CHARS} characters of code were added, which is too little to score."
        nothing = Dimension(None, [], "Too little code was added.")
        return Assessment(Dimensions(nothing, nothing, nothing, nothing), None, reason, [], engaged, episodes)

    raw = Dimensions(direction(facts), verification(facts), ownership(facts, engaged), debugging(facts, episodes))
    code = sum(line.weight for line in facts.lines)
    code_factor = min(code / ((code + facts.noise_weight) or 1) / FULL_SCORE_CODE_SHARE, 1)
    parts = {name: _scaled(part, code_factor) for name, part in asdict(raw).items()}
    scores = {name: part.score for name, part in parts.items() if part.score is not None}
    total = sum(WEIGHTS[name] for name in scores)
    points = {name: score * WEIGHTS[name] / total for name, score in scores.items()}
    contributions = [Contribution(name, round(points[name], 1)) for name in sorted(points, key=lambda n: -points[n])]
    return Assessment(Dimensions(**parts), round(sum(points.values()), 1), None, contributions, engaged, episodes)


def _scaled(part: Dimension, code_factor: float) -> Dimension:
    if part.score is None:
        return part
    reason = part.reason if code_factor == 1 else f"{part.reason} Much of what was typed does not read as code."
    return replace(part, score=round(part.score * code_factor**2, 1), reason=reason)
