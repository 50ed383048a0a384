"""Takes a screenshot of one window on X11.

Without a compositor, X has only the pixels on the screen, which may belong to other windows. So anything on top is
blanked, and no screenshot is taken if a window moves meanwhile.
"""

import time
from contextlib import closing
from typing import Any

from PIL import Image
from Xlib import X, display, error
from Xlib.protocol.event import ClientMessage

# Where another window has just been, its pixels stay until the program repaints.
REPAINT_SECONDS = 0.5
BLANK = "#808080"

_MOVES = (X.MapNotify, X.UnmapNotify, X.ConfigureNotify, X.CirculateNotify, X.ReparentNotify)

Edges = tuple[int, int, int, int]


def take(handle: int) -> Image.Image | None:
    try:
        with closing(display.Display()) as x:
            return _take(x, x.screen().root, x.create_resource_object("window", handle))
    except (error.XError, error.DisplayError, error.ConnectionClosedError):
        return None


def _take(x: Any, root: Any, window: Any) -> Image.Image | None:
    # A dialog, such as the one that opens a file, shows the person's own folders.
    if window.get_wm_transient_for():
        return None
    root.change_attributes(event_mask=X.SubstructureNotifyMask)
    # Ping the window. A hung program does not answer, and would not have repainted where other windows were.
    ping = x.get_atom("_NET_WM_PING")
    question = ClientMessage(
        window=window, client_type=x.get_atom("WM_PROTOCOLS"), data=(32, [ping, 0, window.id, 0, 0])
    )
    window.send_event(question, onerror=error.CatchError())
    x.sync()
    time.sleep(REPAINT_SECONDS)

    size, corner, screen = window.get_geometry(), root.translate_coords(window, 0, 0), root.get_geometry()
    left, top = max(corner.x, 0), max(corner.y, 0)
    width = min(corner.x + size.width, screen.width) - left
    height = min(corner.y + size.height, screen.height) - top
    if width <= 0 or height <= 0 or size.depth not in (24, 32):
        return None
    covers = _windows_above(root, window)
    pixels = window.get_image(left - corner.x, top - corner.y, width, height, X.ZPixmap, 0xFFFFFFFF).data

    events = [x.next_event() for _ in range(x.pending_events())]
    answered = any(each.type == X.ClientMessage and list(each.data[1][:3:2]) == [ping, window.id] for each in events)
    if not answered or any(each.type in _MOVES for each in events):
        return None
    image = Image.frombytes("RGB", (width, height), pixels, "raw", "BGRX")
    for west, north, east, south in covers:
        image.paste(BLANK, (west - left, north - top, east - left, south - top))
    return image


def _windows_above(root: Any, window: Any) -> list[Edges]:
    """Everything visible that is higher in the stack: dialogs, notifications, menus, windows kept on top."""
    while (parent := window.query_tree().parent).id != root.id:
        window = parent
    stack = root.query_tree().children
    covers = []
    for other in stack[stack.index(window) + 1 :]:
        state = other.get_attributes()
        if state.map_state == X.IsViewable and state.win_class == X.InputOutput:
            box = other.get_geometry()
            border = 2 * box.border_width
            covers.append((box.x, box.y, box.x + box.width + border, box.y + box.height + border))
    return covers
