"""The pages of a hiring round: the admin's, and the candidate's."""

from workprint.console.hiring import candidate, invitations, task_additions, tasks, webhooks

ROUTES = [*tasks.ROUTES, *task_additions.ROUTES, *invitations.ROUTES, *webhooks.ROUTES, *candidate.ROUTES]
