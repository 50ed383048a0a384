"""From a list of names to a session that its candidate agreed to."""
