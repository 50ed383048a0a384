"""The local page on which a session is started, watched and ended."""
