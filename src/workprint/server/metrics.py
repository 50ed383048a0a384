"""What GET /metrics reports."""

import os

from prometheus_client import REGISTRY, CollectorRegistry, Counter, Histogram, generate_latest, multiprocess

EVENTS_STORED = Counter("workprint_events_stored", "Events written, repeats included.")
REQUEST_SECONDS = Histogram("workprint_request_seconds", "Time to answer.", ["method", "route", "status"])
JOBS_RUN = Counter("workprint_jobs_run", "Background jobs that were run.", ["kind", "outcome"])


def exposition() -> bytes:
    """The metrics in Prometheus's text format, summed over this node's processes."""
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    return generate_latest(registry)
