"""Turns a session's recorded events into its result. Nothing here reads the clock, the database or the network."""
