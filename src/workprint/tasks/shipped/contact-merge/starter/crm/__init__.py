"""Contacts, deals and the newsletter."""
