"""How much time, memory and disk a program in the sandbox may use."""

from dataclasses import dataclass
from typing import Literal

from workprint.contract.errors import BadInput
from workprint.contract.settings import PREFIX, Settings
from workprint.contract.tasks import Terms

MIB = 2**20
# A test command runs many tests, so it gets this many times one hidden test's time.
TEST_COMMAND_TIME_FACTOR = 3

Limit = Literal["time", "memory", "disk", "output"]


@dataclass(frozen=True)
class SandboxLimits:
    """Each limit applies to the sum over all of a program's processes."""

    # Processor time, so that a busy server fails nobody's test.
    seconds: float = 5
    memory_bytes: int = 512 * MIB
    # Threads count too, and each Node.js process has about eleven.
    processes: int = 64
    disk_bytes: int = 64 * MIB
    files: int = 10_000
    # For each process.
    open_files: int = 128
    # For the standard output that is kept, and the answer. A longer standard error only loses its middle.
    output_bytes: int = MIB

    @property
    def idle_seconds(self) -> float:
        """How long a program may sleep or block. Waiting for a free processor does not count."""
        return 10 + 4 * self.seconds

    @property
    def stall_seconds(self) -> float:
        """By the clock. A program that has reached no limit after this long was held up by the machine."""
        return 2 * self.idle_seconds + 30

    def explain(self, limit: Limit) -> str:
        return {
            "time": f"It ran past the limit of {self.seconds:g} s.",
            "memory": f"It used over {self.memory_bytes // MIB} MiB of memory.",
            "disk": f"It wrote over {self.disk_bytes // MIB} MiB or {self.files:,} files.",
            "output": f"It printed over {self.output_bytes // MIB} MiB.",
        }[limit]


class _BuildLimits(SandboxLimits):
    @property
    def idle_seconds(self) -> float:
        """Other tasks wait their turn behind a `setup` that hangs."""
        return self.seconds


COMPILER_LIMITS = SandboxLimits(
    seconds=60, memory_bytes=2048 * MIB, processes=512, disk_bytes=1024 * MIB, files=100_000, open_files=4096
)
# For installing packages and for `setup`, which only admins can start.
BUILD_LIMITS = _BuildLimits(
    seconds=1200, memory_bytes=8192 * MIB, processes=2048, disk_bytes=16_384 * MIB, files=10**6, open_files=16_384
)
# Each key of [limits], and the setting that is its ceiling. A run's files are held in memory.
_CEILINGS = {
    "seconds": "sandbox_max_seconds",
    "memory_mib": "sandbox_max_memory_mib",
    "disk_mib": "sandbox_max_memory_mib",
    "processes": "sandbox_max_processes",
}


def task_limits(settings: Settings, terms: Terms) -> SandboxLimits:
    """The limits for one run of a task's test command, visible or hidden."""
    is_plain_script = terms.language in ("python", "javascript") and not (terms.packages or terms.setup)
    usual = SandboxLimits(seconds=0) if is_plain_script else COMPILER_LIMITS
    asked, max_bytes = terms.limits, settings.sandbox_max_memory_mib * MIB
    seconds = asked.seconds or max(usual.seconds, TEST_COMMAND_TIME_FACTOR * terms.test_seconds)
    return SandboxLimits(
        seconds=min(seconds, settings.sandbox_max_seconds),
        memory_bytes=min((asked.memory_mib or 0) * MIB or usual.memory_bytes, max_bytes),
        disk_bytes=min((asked.disk_mib or 0) * MIB or usual.disk_bytes, max_bytes),
        processes=min(asked.processes or usual.processes, settings.sandbox_max_processes),
        files=COMPILER_LIMITS.files if asked.disk_mib else usual.files,
        open_files=usual.open_files,
    )


def check_limits(settings: Settings, terms: Terms) -> None:
    """Refuses a task that asks for more than this server allows."""
    problems = [
        f"task.toml asks for limits.{key} = {asked:g}, and this server allows {getattr(settings, ceiling):g}. "
        f"Lower it, or ask an admin to raise {PREFIX}{ceiling.upper()}."
        for key, ceiling in _CEILINGS.items()
        if (asked := getattr(terms.limits, key) or 0) > getattr(settings, ceiling)
    ]
    if problems:
        raise BadInput("\n".join(problems))
