"""What a task says about the programs that its tests need, and the exact versions that were chosen for it."""

from typing import Annotated

from msgspec import Meta, Struct

PackageSpec = Annotated[str, Meta(min_length=1, max_length=200)]


class TaskLimits(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """[limits] in task.toml, for one run of a test command. One that is not given has the sandbox's default."""

    seconds: Annotated[float, Meta(ge=1)] | None = None
    memory_mib: Annotated[int, Meta(ge=64)] | None = None
    disk_mib: Annotated[int, Meta(ge=1)] | None = None
    processes: Annotated[int, Meta(ge=8)] | None = None


class LockedPackage(Struct, frozen=True):
    """One conda-forge package. It names no host, so that it can be fetched again through any mirror."""

    name: str
    version: str
    build: str
    subdir: str
    file_name: str
    sha256: str
    depends: list[str] = []
    noarch: str | None = None
    python_site_packages_path: str | None = None


class EnvironmentLock(Struct, frozen=True):
    packages: list[LockedPackage] = []
    # The lock files that `setup` wrote, such as package-lock.json, by path. A rebuild starts with them in place.
    files: dict[str, str] = {}
    # What pip installed during `setup`, as "name==version".
    python_packages: list[str] = []
