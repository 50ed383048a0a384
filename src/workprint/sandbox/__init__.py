"""Runs code that nobody has vouched for, cut off from the server and within limits."""
