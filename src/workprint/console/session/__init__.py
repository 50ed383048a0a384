"""Gathers the data for the pages about one session, and renders those pages."""
