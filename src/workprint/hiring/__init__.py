"""A hiring round: invitations, test runs, decisions and cohorts."""
