"""Prepares what the review page shows: single events, the conversation, the timeline and the history of a line."""
