"""What the harness and the window say to each other, a JSON line at a time, on a connection of their own."""

from msgspec import Struct

from workprint.assist.screens import Action

# The window's process finds the harness's port, and the secret that it greets it with, in this variable.
HARNESS_VARIABLE = "ASSIST_HARNESS"


class Load(Struct, tag=True):
    pictures: list[bytes]


class Show(Struct, tag=True):
    picture: int


class Opened(Struct, tag=True):
    left: int
    top: int


class NotOpened(Struct, tag=True):
    reason: str


class Loaded(Struct, tag=True):
    pass


class Received(Struct, tag=True):
    action: Action


Order = Load | Show
News = Opened | NotOpened | Loaded | Received
