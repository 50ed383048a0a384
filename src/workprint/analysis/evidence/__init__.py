"""What the review page shows of a record: single events, the conversation, the timeline, and one line's past."""
