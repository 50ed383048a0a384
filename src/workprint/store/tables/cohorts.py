"""The tables for a team's own score bands. Reviews and frozen versions are JSON from calibration.procedure."""

from sqlalchemy import Column, Integer, Table, Text

from workprint.store.schema import metadata

# The latest review of a manifest's bands, until it is frozen as a version.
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
