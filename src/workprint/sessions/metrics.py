"""What GET /metrics reports."""

from prometheus_client import Counter, Histogram

EVENTS_STORED = Counter("workprint_events_stored", "Events written, repeats included.")
REQUEST_SECONDS = Histogram("workprint_request_seconds", "Time to answer.", ["method", "route", "status"])
JOBS_RUN = Counter("workprint_jobs_run", "Background jobs that were run.", ["kind", "outcome"])
