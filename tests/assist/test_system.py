import platform

import pytest

from workprint.assist.system import this_system, windows_system


def test_this_machine_is_named_as_what_it_is():
    assert platform.release() in this_system().name and not this_system().windows_11


@pytest.mark.parametrize(
    ("build", "workstation", "wine", "name"),
    [
        (26100, True, None, "Windows 11, build 26100"),
        (19045, True, None, "Windows 10, build 19045"),
        (26100, False, None, "Windows Server, build 26100"),
        (22000, True, "9.0", "Wine 9.0, not Windows"),
    ],
)
def test_only_windows_11_is_called_windows_11(build, workstation, wine, name):
    system = windows_system(10, build, workstation, wine)
    assert (system.name, system.windows_11) == (name, name.startswith("Windows 11"))
