"""Runs every integrity flag on a session, and gives the verdict: clean, review or invalid."""

from itertools import islice

from workprint.analysis.facts import MAX_EVIDENCE_EVENTS, SessionFacts
from workprint.analysis.integrity.conduct import CONDUCT
from workprint.analysis.integrity.notes import notes
from workprint.analysis.integrity.sites import unlisted_sites
from workprint.analysis.integrity.soundness import SOUNDNESS, sequence_hints
from workprint.contract.results import Finding, Integrity

CHECKS = [*SOUNDNESS.checks, *CONDUCT.checks]

MAX_LISTED_SITES = 100


def check_integrity(facts: SessionFacts) -> Integrity:
    findings = [
        Finding(check.__name__, verdict, raised.sentence, list(islice(raised.evidence, MAX_EVIDENCE_EVENTS)))
        for check, verdict in CHECKS
        if (raised := check(facts))
    ]
    verdicts = {finding.verdict for finding in findings}
    return Integrity(
        verdict="invalid" if "invalid" in verdicts else "review" if verdicts else "clean",
        flags=[finding.flag for finding in findings],
        required_streams_present=sorted(facts.source_mix.keys() & facts.context.required_streams),
        missing_streams=facts.missing_streams,
        notes=notes(facts),
        findings=findings,
        unsupported_sites=sorted(unlisted_sites(facts))[:MAX_LISTED_SITES],
        sequence_hints=list(islice(sequence_hints(facts), MAX_EVIDENCE_EVENTS)),
    )
