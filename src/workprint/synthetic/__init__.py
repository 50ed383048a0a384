"""Made-up sessions, for tests, benchmarks and the demo."""
