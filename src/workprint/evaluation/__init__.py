"""Measures analysis on public data, and writes the model card's figures."""
