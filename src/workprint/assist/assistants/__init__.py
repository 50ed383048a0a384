"""The assistants under test. Each runs in another process than the oracle, and gets a Request and nothing else."""
