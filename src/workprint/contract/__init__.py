"""The types that every part shares: events, manifests, sessions, results, settings and errors."""
