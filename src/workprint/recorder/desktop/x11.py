"""Hooks for an X server with a window manager that follows EWMH, as all current ones do."""

import contextlib
from collections.abc import Iterator
from typing import Any

from Xlib import X, display, error

from workprint.recorder.desktop.window import Box, Window


@contextlib.contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except (error.DisplayError, error.ConnectionClosedError, error.XauthError) as failure:
        raise OSError(f"The X server cannot be reached: {failure}") from None


class X11Hooks:
    def __init__(self) -> None:
        with _connected():
            self._display = display.Display()
            self._root = self._display.screen().root
            self._knows_idle = self._display.has_extension("MIT-SCREEN-SAVER")

    def foreground(self) -> Window | None:
        # A window's id can outlive it.
        with _connected(), contextlib.suppress(error.XError):
            active = self._property(self._root, "_NET_ACTIVE_WINDOW")
            if active and active[0]:
                return self._describe(self._display.create_resource_object("window", active[0]))
        return None

    def idle_seconds(self) -> float:
        with _connected():
            return float(self._root.screensaver_query_info().idle) / 1000 if self._knows_idle else 0.0

    def close(self) -> None:
        with contextlib.suppress(OSError, error.ConnectionClosedError):
            self._display.close()

    def _describe(self, window: Any) -> Window:
        # The class holds two names. The first can hold a path, such as a browser profile's.
        names = bytes(self._property(window, "WM_CLASS") or b"").rstrip(b"\0").split(b"\0")
        pid = self._property(window, "_NET_WM_PID")
        title = self._property(window, "_NET_WM_NAME") or self._property(window, "WM_NAME") or b""
        size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        return Window(
            program=names[-1].decode(errors="replace"),
            pid=pid[0] if pid else None,
            title=bytes(title).decode(errors="replace"),
            box=Box(corner.x, corner.y, size.width, size.height),
            handle=window.id,
        )

    def _property(self, window: Any, name: str) -> Any:
        found = window.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return found.value if found else None
