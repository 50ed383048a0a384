"""Takes a screenshot of one window on Windows, by having it rendered into a bitmap without anything on top."""

import ctypes
import sys
from contextlib import ExitStack
from ctypes import wintypes

from PIL import Image

assert sys.platform == "win32"

GW_OWNER = 4
PER_MONITOR_DPI_AWARE = -3
# The client area alone, with what the GPU drew in it.
PW_CLIENTONLY, PW_RENDERFULLCONTENT = 1, 2

# Private DLL handles, because the types declared on ctypes.windll are shared by every library in the process.
_user, _gdi = ctypes.WinDLL("user32"), ctypes.WinDLL("gdi32")
for _call in (_user.GetDC, _gdi.CreateCompatibleDC, _gdi.CreateCompatibleBitmap, _gdi.SelectObject):
    _call.restype = wintypes.HANDLE


def take(handle: int) -> Image.Image | None:
    window, area = wintypes.HWND(handle), wintypes.RECT()
    # Sizes in real pixels, which is how the window is rendered.
    _user.SetThreadDpiAwarenessContext(wintypes.HANDLE(PER_MONITOR_DPI_AWARE))
    # An owned window is a dialog, and the one that opens a file shows the person's own folders.
    if _user.GetWindow(window, GW_OWNER) or _user.IsHungAppWindow(window):
        return None
    if not _user.GetClientRect(window, ctypes.byref(area)) or not area.right or not area.bottom:
        return None
    with ExitStack() as cleanup:
        screen = wintypes.HDC(_user.GetDC(None))
        cleanup.callback(_user.ReleaseDC, None, screen)
        bitmap = wintypes.HBITMAP(_gdi.CreateCompatibleBitmap(screen, area.right, area.bottom))
        cleanup.callback(_gdi.DeleteObject, bitmap)
        canvas = wintypes.HDC(_gdi.CreateCompatibleDC(screen))
        cleanup.callback(_gdi.DeleteDC, canvas)
        _gdi.SelectObject(canvas, bitmap)
        pixels = ctypes.create_string_buffer(area.right * area.bottom * 4)
        if not _user.PrintWindow(window, canvas, PW_CLIENTONLY | PW_RENDERFULLCONTENT):
            return None
        if _gdi.GetBitmapBits(bitmap, len(pixels), pixels) != len(pixels):
            return None
    image = Image.frombytes("RGB", (area.right, area.bottom), pixels.raw, "raw", "BGRX")
    # A window that cannot be rendered this way comes out black.
    return image if image.getbbox() else None
