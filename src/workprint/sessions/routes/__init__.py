"""The JSON API for sessions. Each module lists its handlers in ROUTES."""
