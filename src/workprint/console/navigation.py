"""The links at the top of every page."""

from typing import NamedTuple

from workprint.accounts.principals import Principal


class NavigationLink(NamedTuple):
    label: str
    path: str
    admins_only: bool = False


LINKS = [
    NavigationLink("Queue", "/sessions"),
    NavigationLink("Cohorts", "/cohorts"),
    NavigationLink("Tasks", "/tasks", admins_only=True),
    NavigationLink("Invitations", "/invitations", admins_only=True),
    NavigationLink("Admin", "/admin", admins_only=True),
]
# The tabs of the pages that extend admin/frame.html.
ADMIN_LINKS = [
    NavigationLink("Health", "/admin"),
    NavigationLink("Manifests", "/admin/manifests"),
    NavigationLink("Users", "/admin/users"),
    NavigationLink("Webhooks", "/admin/webhooks"),
    NavigationLink("Audit log", "/admin/audit"),
]


def links_for(user: Principal | None) -> list[NavigationLink]:
    if user is None:
        return []
    return [link for link in LINKS if user.role == "admin" or not link.admins_only]
