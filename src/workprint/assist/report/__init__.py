"""A run's report: as figures for scripts, as a page, and as tables for a terminal."""
