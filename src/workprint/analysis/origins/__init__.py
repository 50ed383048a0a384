"""Decides where each character came from: the starter, the candidate's typing, a tool, an AI or outside."""
