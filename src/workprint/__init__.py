"""Workprint scores how a candidate worked, not just what they submitted."""
