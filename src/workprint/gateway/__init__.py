"""The streaming pass-through to the AI provider, which records each turn."""
