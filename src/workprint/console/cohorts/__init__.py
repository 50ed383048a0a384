"""The pages of cohorts and of a team's bands."""
