"""Qualification of screen-watching assistants against an independent oracle."""
