"""Reviewing sessions: the queue, blind decisions, notes and dismissed flags."""
