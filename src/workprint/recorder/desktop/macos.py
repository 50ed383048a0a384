"""Hooks for macOS. None of these calls needs a permission, or makes the system ask for one."""

import ctypes
import plistlib
from ctypes import c_double, c_int32, c_long, c_uint32, c_ulong, c_void_p

import msgspec

from workprint.recorder.desktop.window import Box, Window

FRAMEWORKS = "/System/Library/Frameworks"
ON_SCREEN_ONLY, WITHOUT_DESKTOP = 1 << 0, 1 << 4
BINARY_PROPERTY_LIST = 200
COMBINED_SESSION_STATE = 0
ANY_INPUT = 0xFFFFFFFF
# Tooltips, link previews and the strip over a full-screen window are windows too.
MIN_HEIGHT = 120


class _Bounds(msgspec.Struct, rename="pascal"):
    x: float
    y: float
    width: float
    height: float


class _WindowInfo(msgspec.Struct):
    number: int = msgspec.field(name="kCGWindowNumber")
    layer: int = msgspec.field(name="kCGWindowLayer")
    alpha: float = msgspec.field(name="kCGWindowAlpha")
    pid: int = msgspec.field(name="kCGWindowOwnerPID")
    bounds: _Bounds = msgspec.field(name="kCGWindowBounds")
    program: str = msgspec.field(name="kCGWindowOwnerName", default="")
    # Absent unless the person has allowed screen recording.
    title: str | None = msgspec.field(name="kCGWindowName", default=None)


def front_window(window_list: bytes) -> Window | None:
    """The first ordinary window of a property list that runs from front to back."""
    for entry in msgspec.convert(plistlib.loads(window_list), list[_WindowInfo]):
        if entry.layer == 0 and entry.alpha and entry.bounds.height >= MIN_HEIGHT:
            box = Box(*map(round, msgspec.structs.astuple(entry.bounds)))
            return Window(entry.program, entry.pid, entry.title or None, box, entry.number)
    return None


class MacHooks:
    """Asks the window server, because NSWorkspace's frontmost application goes stale without a run loop."""

    def __init__(self) -> None:
        graphics = ctypes.CDLL(f"{FRAMEWORKS}/CoreGraphics.framework/CoreGraphics")
        core = ctypes.CDLL(f"{FRAMEWORKS}/CoreFoundation.framework/CoreFoundation")
        declare = ctypes.CFUNCTYPE
        self._windows = declare(c_void_p, c_uint32, c_uint32)(("CGWindowListCopyWindowInfo", graphics))
        self._since = declare(c_double, c_int32, c_uint32)(("CGEventSourceSecondsSinceLastEventType", graphics))
        self._encode = declare(c_void_p, c_void_p, c_void_p, c_long, c_ulong, c_void_p)(
            ("CFPropertyListCreateData", core)
        )
        self._start = declare(c_void_p, c_void_p)(("CFDataGetBytePtr", core))
        self._length = declare(c_long, c_void_p)(("CFDataGetLength", core))
        self._release = declare(None, c_void_p)(("CFRelease", core))

    def foreground(self) -> Window | None:
        windows = self._windows(ON_SCREEN_ONLY | WITHOUT_DESKTOP, 0)
        if not windows:
            return None
        encoded = self._encode(None, windows, BINARY_PROPERTY_LIST, 0, None)
        self._release(windows)
        if not encoded:
            return None
        window_list = ctypes.string_at(self._start(encoded), self._length(encoded))
        self._release(encoded)
        return front_window(window_list)

    def idle_seconds(self) -> float:
        return float(self._since(COMBINED_SESSION_STATE, ANY_INPUT))

    def close(self) -> None:
        pass
