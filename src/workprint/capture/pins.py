"""A pin names the one server that may supply evidence, and the contract that it must keep."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from workprint.capture import wire
from workprint.contract.errors import BadInput
from workprint.contract.reading import read_json

RESOURCES = {
    "schema": "projectbuddy/active-capture-mcp-resources@1",
    "sessionSchema": wire.SESSION_SCHEMA,
    "batchSchema": wire.BATCH_SCHEMA,
    "sessionUriTemplate": wire.STATUS_URI,
    "maxBatchSize": wire.MAX_BATCH,
    "maxFrameBytes": wire.MAX_FRAME_BYTES,
}

# The base contract of a server that offers no tools. A pin with this digest needs no contract file.
NO_TOOLS: dict[str, Any] = {"schema": "workprint/capture-contract@1", "toolGroups": {}}


class Source(wire.StrictRecord, frozen=True):
    repository: str
    revision: str
    server_name: str
    server_version: str
    protocol_version: str


class Pin(wire.StrictRecord, frozen=True):
    schema: Literal["workprint/capture-pin@1", "projectbuddy/active-capture-pin@1"]
    activation: Literal["production", "local-candidate-only"]
    base_contract_sha256: wire.Sha256
    source: Source
    capture_resources: dict[str, str | int]
    # Capturing a whole desktop reveals much more than capturing one program, so it is not allowed by default.
    workloads: tuple[wire.Workload, ...] = ("labview-launch",)


class Tool(Struct, rename="camel"):
    name: str
    input_schema: dict[str, Any]


class ToolGroup(Struct):
    required: bool
    tools: list[Tool]


class _BaseContract(Struct, rename="camel"):
    tool_groups: dict[str, ToolGroup]


@dataclass(frozen=True)
class Contract:
    """A pin, joined with the base contract whose digest it gives."""

    pin: Pin
    tool_groups: list[ToolGroup]
    sha256: str

    def allows(self, offered: list[Tool]) -> bool:
        """Whether these are the tools of every required group, all or none of each other group, and nothing else."""
        names = {tool.name for tool in offered}
        expected = [
            tool
            for group in self.tool_groups
            if group.required or any(tool.name in names for tool in group.tools)
            for tool in group.tools
        ]
        return sorted(map(canonical, offered)) == sorted(map(canonical, expected))


def canonical(value: object) -> bytes:
    plain = msgspec.to_builtins(value)
    text = json.dumps(plain, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)
    return text.encode(errors="backslashreplace")


def digest(value: object) -> str:
    return hashlib.sha256(canonical(value)).hexdigest()


def build_contract(pin: Pin, base: Mapping[str, Any] = NO_TOOLS) -> Contract:
    if pin.capture_resources != RESOURCES:
        raise BadInput("The pin's captureResources describe another protocol version than this consumer reads.")
    if digest(base) != pin.base_contract_sha256:
        raise BadInput("The pin's baseContractSha256 names another base contract. Give that file with --contract.")
    groups = read_json(canonical(base), _BaseContract, "The base contract").tool_groups
    whole = {**base, "source": pin.source, "captureResources": pin.capture_resources}
    return Contract(pin, list(groups.values()), digest(whole))


def load_contract(pin: Path, base: Path | None = None) -> Contract:
    return build_contract(
        read_json(pin.read_bytes(), Pin, "The pin"),
        read_json(base.read_bytes(), dict[str, Any], "The base contract") if base else NO_TOOLS,
    )
