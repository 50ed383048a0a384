"""The links at the top of every page."""

from typing import NamedTuple

from workprint.accounts.principals import Principal


class Link(NamedTuple):
    label: str
    path: str
    admins_only: bool = False


LINKS = [
    Link("Queue", "/sessions"),
    Link("Cohorts", "/cohorts"),
    Link("Tasks", "/tasks", admins_only=True),
    Link("Invitations", "/invitations", admins_only=True),
    Link("Admin", "/admin", admins_only=True),
]
# The tabs of the pages that extend admin/frame.html.
ADMIN_LINKS = [
    Link("Health", "/admin"),
    Link("Manifests", "/admin/manifests"),
    Link("Users", "/admin/users"),
    Link("Webhooks", "/admin/webhooks"),
    Link("Audit log", "/admin/audit"),
]


def links_for(user: Principal | None) -> list[Link]:
    if user is None:
        return []
    return [link for link in LINKS if user.role == "admin" or not link.admins_only]
