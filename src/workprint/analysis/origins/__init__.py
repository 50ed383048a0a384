"""Decides where each character came from."""
