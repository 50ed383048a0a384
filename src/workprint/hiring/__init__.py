"""A hiring round: tasks, invitations, test runs, decisions and cohorts."""
