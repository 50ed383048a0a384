"""The pages of a hiring round: the admin's, and the candidate's."""

from workprint.console.hiring import candidate, invitations, tasks, webhooks

ROUTES = [*tasks.ROUTES, *invitations.ROUTES, *webhooks.ROUTES, *candidate.ROUTES]
