"""The entry point of analysis: scores a session's record and recommends what to do with it."""

from workprint.analysis import archetypes, rubric
from workprint.analysis.facts import SessionFacts
from workprint.analysis.integrity import check_integrity
from workprint.analysis.signals import measure
from workprint.contract.records import Record
from workprint.contract.results import PromptIntent, Recommendation, Result

# A session with little or conflicting evidence never advances automatically, even if its manifest allows less.
MIN_CONFIDENCE = 0.6


def analyse(record: Record) -> Result:
    return result_of(SessionFacts.of(record))


def result_of(facts: SessionFacts) -> Result:
    assessment = rubric.assess(facts)
    shares = archetypes.probabilities(facts, assessment)
    archetype = max(shares, key=shares.__getitem__)
    context = facts.context
    result = Result(
        session_id=facts.session_id,
        model_version=rubric.VERSION,
        scoring_mode="rubric",
        haci_score=assessment.haci,
        haci_reason=assessment.reason,
        haci_band=None if assessment.haci is None else context.bands.band_of(assessment.haci),
        bands=context.bands,
        predicted_archetype=archetype,
        archetype_probabilities={name: round(share, 4) for name, share in shares.items()},
        confidence=round(shares[archetype], 4),
        top_features=assessment.contributions,
        policy_recommendation="human-review",
        review_required=True,
        integrity=check_integrity(facts),
        feature_vector=measure(facts),
        dimensions=assessment.dimensions,
        prompts=[
            PromptIntent(facts.timeline.events[turn.position].event_id, intent)
            for turn, intent in zip(facts.conversation.turns, facts.intents, strict=True)
        ],
        files=facts.replay.results,
        hidden_tests=context.hidden_tests,
        hidden_tests_on_time=context.hidden_tests_on_time,
        source_mix=facts.source_mix,
        code_by_origin=facts.code_by_origin,
    )
    result.policy_recommendation = _recommend(facts, result)
    result.review_required = result.policy_recommendation != "auto-advance"
    return result


def _recommend(facts: SessionFacts, result: Result) -> Recommendation:
    if result.integrity.verdict == "invalid":
        return "invalid-session"
    policy = facts.context.decision_policy
    advance = (
        result.bands.version is not None
        and result.integrity.verdict == "clean"
        and result.haci_band == "high"
        and result.confidence >= max(policy.auto_advance_min_confidence, MIN_CONFIDENCE)
        and (result.hidden_tests is None or result.hidden_tests.all_passed)
        and (result.feature_vector.completeness == "complete" or not policy.require_full_completeness)
        and not facts.late
        and result.dimensions.verification.score is not None
    )
    return "auto-advance" if advance else "human-review"
