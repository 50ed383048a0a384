"""Hooks for Windows."""

import ctypes
import sys
from ctypes import wintypes
from pathlib import PureWindowsPath

from workprint.recorder.desktop.window import Box, Window

assert sys.platform == "win32"

# The only access right that Windows also grants on a process running as administrator.
PROCESS_QUERY_LIMITED_INFORMATION = 0x1000
# A window's bounds in real pixels, less the invisible border through which other windows show.
DWMWA_EXTENDED_FRAME_BOUNDS = 9
MAX_PATH_CHARS = 32_768
MAX_TITLE_CHARS = 1024


class _LastInput(ctypes.Structure):
    _fields_ = (("size", wintypes.UINT), ("tick", wintypes.DWORD))


class WindowsHooks:
    def __init__(self) -> None:
        # Private DLL handles, because the types declared on ctypes.windll are shared by every library in the process.
        self._user = ctypes.WinDLL("user32")
        self._kernel = ctypes.WinDLL("kernel32")
        self._compositor = ctypes.WinDLL("dwmapi")
        self._user.GetForegroundWindow.restype = wintypes.HWND
        self._kernel.OpenProcess.restype = wintypes.HANDLE
        self._kernel.GetTickCount.restype = wintypes.DWORD

    def foreground(self) -> Window | None:
        window = wintypes.HWND(self._user.GetForegroundWindow())
        pid = wintypes.DWORD()
        if not window or not self._user.GetWindowThreadProcessId(window, ctypes.byref(pid)):
            return None
        title = ctypes.create_unicode_buffer(MAX_TITLE_CHARS)
        self._user.GetWindowTextW(window, title, len(title))
        return Window(self._program(pid.value), pid.value, title.value, self._box(window), window.value)

    def idle_seconds(self) -> float:
        last = _LastInput(size=ctypes.sizeof(_LastInput))
        if not self._user.GetLastInputInfo(ctypes.byref(last)):
            return 0.0
        # The count wraps every 49 days, and injected input can carry a tick that is still to come.
        return max(ctypes.c_int32(self._kernel.GetTickCount() - last.tick).value, 0) / 1000

    def close(self) -> None:
        pass

    def _program(self, pid: int) -> str:
        process = wintypes.HANDLE(self._kernel.OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, False, pid))
        if not process:
            return ""
        path = ctypes.create_unicode_buffer(MAX_PATH_CHARS)
        self._kernel.QueryFullProcessImageNameW(process, 0, path, ctypes.byref(wintypes.DWORD(len(path))))
        self._kernel.CloseHandle(process)
        return PureWindowsPath(path.value).stem

    def _box(self, window: wintypes.HWND) -> Box | None:
        edges = wintypes.RECT()
        if self._compositor.DwmGetWindowAttribute(
            window, DWMWA_EXTENDED_FRAME_BOUNDS, ctypes.byref(edges), ctypes.sizeof(edges)
        ):
            return None
        return Box(edges.left, edges.top, edges.right - edges.left, edges.bottom - edges.top)
