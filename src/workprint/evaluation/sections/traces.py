"""Measures whether real editing traces replay exactly, and whether any is wrongly flagged."""

import hashlib

from workprint.analysis.score import analyse
from workprint.evaluation.conversion import PATH, trace_record
from workprint.evaluation.datasets import DataSets
from workprint.evaluation.figures import Figure, counted, pooled


def measure(data: DataSets) -> list[Figure]:
    traces = [*data.traces[: data.limit], *data.attempts[: data.limit]]
    results = [analyse(trace_record(trace)) for trace in traces]
    exact = sum(
        result.files[PATH].sha256 == hashlib.sha256(trace.end_content.encode()).hexdigest()
        for trace, result in zip(traces, results, strict=True)
    )
    accused = sum(r.integrity.verdict == "invalid" or "tamper_signal_detected" in r.integrity.flags for r in results)
    flagged = sum("suspicious_bulk_paste" in result.integrity.flags for result in results)
    origins = [result.files[PATH].chars_by_origin for result in results]
    external = [(chars["external"], sum(chars.values()) - chars["starter"]) for chars in origins]
    count, basis = len(traces), f"{len(traces)} traces"
    return [
        Figure("Replayed to the published final text", *counted(exact, count), basis, at_least=1),
        Figure("Invalid verdict or tamper flag", *counted(accused, count), basis, at_most=0),
        Figure("Flagged for a bulk paste", *counted(flagged, count), basis),
        Figure("Final text called `external`", *pooled(external), basis),
    ]
