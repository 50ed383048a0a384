"""What a candidate is asked to do, and the tests that say whether it works."""
