"""The HTTP server's shared parts: requests, uploads, back-pressure, worker processes, jobs and metrics."""
