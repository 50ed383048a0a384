"""What any route stands on: requests, uploads, back-pressure, worker processes, background jobs and metrics."""
