"""A team's own bands. Reviews and frozen versions are JSON, in the shapes of workprint.calibration.procedure."""

from sqlalchemy import Column, Integer, Table, Text

from workprint.store.schema import metadata

# The review that waits to be frozen.
band_reviews = Table(
    "band_reviews",
    metadata,
    Column("manifest_id", Text, primary_key=True),
    Column("review", Text, nullable=False),
)

# A version never changes.
band_versions = Table(
    "band_versions",
    metadata,
    Column("manifest_id", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("frozen_by", Text, nullable=False),
    Column("frozen", Text, nullable=False),
)
