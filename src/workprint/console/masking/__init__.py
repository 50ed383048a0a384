"""Masks candidates' names on the server, for a reviewer who has switched on Hide names."""
