"""Runs untrusted code, isolated from the server and within limits on time, memory and disk."""
