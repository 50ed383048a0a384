"""Measures the 51 signals, which describe a session and do not affect its score."""

from workprint.analysis.facts import SessionFacts
from workprint.analysis.signals.editor import EDITOR
from workprint.analysis.signals.evolution import EVOLUTION
from workprint.analysis.signals.prompting import PROMPTING
from workprint.analysis.signals.registry import SignalDefinition
from workprint.analysis.signals.rhythm import RHYTHM
from workprint.analysis.signals.timing import TIMING
from workprint.contract.events import Source
from workprint.contract.results import Completeness, FeatureVector, Signal

CATEGORIES = (EDITOR, RHYTHM, EVOLUTION, PROMPTING, TIMING)


def measure(facts: SessionFacts) -> FeatureVector:
    """The vector is complete when nothing of the record is lost. A null signal does not count against it."""
    damaged = {gap.event.source for gap in facts.timeline.gaps} | set(facts.missing_streams)
    if facts.unread_answers:
        damaged.add("browser")
    if facts.timeline.of("ai.capture_partial"):
        damaged.add("ai")
    replays = all(file.result.replay == "exact" for file in facts.sources.values())
    signals = [
        _signal(facts, definition, damaged if replays or category is not EVOLUTION else {"ide"})
        for category in CATEGORIES
        for definition in category.definitions
    ]
    completeness: Completeness = (
        "missing" if not facts.timeline.events else "partial" if damaged or not replays else "complete"
    )
    return FeatureVector(facts.session_id, {signal.name: signal.value for signal in signals}, signals, completeness)


def _signal(facts: SessionFacts, definition: SignalDefinition, damaged: set[Source]) -> Signal:
    provenance = [source for source in definition.sources if source in facts.source_mix]
    reading = definition.measure(facts) if provenance else None
    is_partial = reading is not None and (reading.partial or not damaged.isdisjoint(definition.sources))
    return Signal(
        name=definition.name,
        category=definition.category,
        classification=definition.classification,
        value=None if reading is None else round(float(reading.value), 4),
        completeness="missing" if reading is None else "partial" if is_partial else "complete",
        provenance=provenance,
        description=definition.description,
        unit=definition.unit,
        evidence=[] if reading is None else facts.evidence(reading.evidence),
    )
