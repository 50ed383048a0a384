"""Whether the record can be relied on, and what in it a person should look at."""

from itertools import islice

from workprint.analysis.integrity.conduct import CONDUCT
from workprint.analysis.integrity.notes import notes
from workprint.analysis.integrity.sites import unlisted_sites
from workprint.analysis.integrity.soundness import SOUNDNESS, sequence_hints
from workprint.analysis.work import MOST_EVIDENCE, Work
from workprint.contract.results import Finding, Integrity

CHECKS = [*SOUNDNESS.checks, *CONDUCT.checks]

MOST_SITES = 100


def check_integrity(work: Work) -> Integrity:
    findings = [
        Finding(check.__name__, verdict, fact.sentence, list(islice(fact.evidence, MOST_EVIDENCE)))
        for check, verdict in CHECKS
        if (fact := check(work))
    ]
    verdicts = {finding.verdict for finding in findings}
    return Integrity(
        verdict="invalid" if "invalid" in verdicts else "review" if verdicts else "clean",
        flags=[finding.flag for finding in findings],
        required_streams_present=sorted(work.source_mix.keys() & work.context.required_streams),
        missing_streams=work.missing_streams,
        notes=notes(work),
        findings=findings,
        unsupported_sites=sorted(unlisted_sites(work))[:MOST_SITES],
        sequence_hints=list(islice(sequence_hints(work), MOST_EVIDENCE)),
    )
