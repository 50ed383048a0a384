"""The system that a run really took place on."""

import ctypes
import platform
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from msgspec import Struct

# Windows 11 calls itself 10.0 like its predecessor. The build number tells them apart.
FIRST_WINDOWS_11_BUILD = 22000
_WORKSTATION = 1


class System(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    windows_11: bool
    python: str


class Resources(Struct, frozen=True, forbid_unknown_fields=True):
    processor: str
    cores: int
    memory_gib: int


def this_system() -> System:
    if sys.platform == "win32":
        version = sys.getwindowsversion()
        return windows_system(version.major, version.build, version.product_type == _WORKSTATION, _wine_version())
    name = f"{platform.system()} {platform.release()}"
    with suppress(OSError):
        name = f"{platform.freedesktop_os_release()['PRETTY_NAME']}, {name}"
    return System(name, False, platform.python_version())


def windows_system(major: int, build: int, workstation: bool, wine: str | None) -> System:
    """Names the Windows version. Wine reports whichever version it imitates, so under Wine that is ignored."""
    eleven = not wine and workstation and major == 10 and build >= FIRST_WINDOWS_11_BUILD
    edition = "11" if eleven else str(major) if workstation else "Server"
    name = f"Wine {wine}, not Windows" if wine else f"Windows {edition}, build {build}"
    return System(name, eleven, platform.python_version())


def these_resources() -> Resources:
    cores = len(psutil.Process().cpu_affinity() or ()) if sys.platform != "darwin" else psutil.cpu_count() or 0
    return Resources(_processor(), cores, round(psutil.virtual_memory().total / 2**30))


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def _wine_version() -> str | None:
    if not (ask := getattr(ctypes.CDLL("ntdll"), "wine_get_version", None)):
        return None
    ask.restype = ctypes.c_char_p
    return str(ask().decode())
