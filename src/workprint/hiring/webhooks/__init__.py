"""Tells other systems when a session is scored or decided, as Standard Webhooks."""
