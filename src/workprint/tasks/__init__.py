"""Coding tasks: reading, checking and storing them, and running their tests on a candidate's files."""
