"""Invitations: reading a list of people, making their links, and starting a session from a link."""
