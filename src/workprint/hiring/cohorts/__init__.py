"""The sessions on one task taken together: percentiles, agreement with decisions, and the team's own bands."""
