"""A session from its creation to its result: lifecycle, ingest, seal and scoring."""
