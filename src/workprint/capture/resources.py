"""Samples of the machine's processor, memory and disks."""

import re
from datetime import datetime
from typing import Any

import psutil

from workprint.capture import wire

MB = 1 << 20


class ResourceSampler:
    def __init__(self) -> None:
        self._previous: tuple[datetime, dict[str, Any]] | None = None

    def sample(self, sequence: int, now: datetime) -> wire.ResourceSample:
        """Rates cover the time since the previous sample, so the first has none."""
        cpu, counters = psutil.cpu_percent(), psutil.disk_io_counters(perdisk=True)
        memory = psutil.virtual_memory()
        ram = round((memory.total - memory.available) / MB)
        (then, before), self._previous = self._previous or (now, {}), (now, counters)
        if not (seconds := (now - then).total_seconds()):
            return wire.ResourceSample(sequence, now, None, ram, None, [])
        used = [(name, disk, before[name]) for name, disk in counters.items() if name in before and disk.read_count]
        disks = [
            wire.Disk(
                re.sub(r"[^A-Za-z0-9 _.-]", "_", name)[:64],
                round((disk.write_bytes - old.write_bytes) / MB / seconds, 3),
                round((disk.read_bytes - old.read_bytes) / MB / seconds, 3),
            )
            for name, disk, old in used[: wire.MAX_DISKS]
        ]
        # The share of the time that the busiest disk was busy. Only Linux counts it, in milliseconds.
        busy = [(disk.busy_time - old.busy_time) / 10 / seconds for _, disk, old in used if hasattr(disk, "busy_time")]
        return wire.ResourceSample(sequence, now, cpu, ram, round(min(100, max(busy)), 1) if busy else None, disks)
