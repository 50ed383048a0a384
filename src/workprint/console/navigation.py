"""The links at the top of every page."""

from typing import NamedTuple

from workprint.accounts.principals import Principal


class Link(NamedTuple):
    label: str
    path: str
    admins_only: bool = False


LINKS = [
    Link("Queue", "/sessions"),
    Link("Admin", "/admin", admins_only=True),
]


def links_for(user: Principal | None) -> list[Link]:
    if user is None:
        return []
    return [link for link in LINKS if user.role == "admin" or not link.admins_only]
