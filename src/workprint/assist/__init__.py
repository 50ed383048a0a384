"""Qualifies assistants that watch a screen, by scoring them on scenarios whose right answers are known."""
