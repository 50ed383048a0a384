"""What the harness and the window say to each other, a JSON line at a time, on a connection of their own."""

from msgspec import Struct

from workprint.assist.screens import Action

# This environment variable tells the window's process the harness's port and the secret to send on connecting.
HARNESS_VARIABLE = "ASSIST_HARNESS"


class LoadPictures(Struct, tag=True):
    pictures: list[bytes]


class ShowPicture(Struct, tag=True):
    picture: int


class WindowOpened(Struct, tag=True):
    left: int
    top: int


class WindowFailed(Struct, tag=True):
    reason: str


class PicturesLoaded(Struct, tag=True):
    pass


class ActionReceived(Struct, tag=True):
    action: Action


HarnessMessage = LoadPictures | ShowPicture
WindowMessage = WindowOpened | WindowFailed | PicturesLoaded | ActionReceived
