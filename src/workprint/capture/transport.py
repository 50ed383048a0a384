"""MCP over the pipes of a server that is not trusted.

The SDK's own stdio transport buffers a line of any length, logs the lines that it cannot parse, and leaves a
server's children running. This one bounds each line, logs nothing, and ends the whole process tree.
"""

import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

import anyio
import mcp_types as types
import psutil
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage

from workprint.capture import wire
from workprint.capture.receipts import CaptureError, require

# The largest frame, with room for its envelope and for encoders that escape "/".
MAX_LINE_BYTES = wire.MAX_BLOB_CHARS + (1 << 20)
# Enough for a server, or an ssh in front of it, to notice that its input has closed.
EXIT_SECONDS = 0.5

Streams = tuple[MemoryObjectReceiveStream[SessionMessage | Exception], MemoryObjectSendStream[SessionMessage]]


@asynccontextmanager
async def open_server(command: Sequence[str], environment: Mapping[str, str]) -> AsyncIterator[Streams]:
    """A fault on the pipes is raised as a CaptureError in an exception group."""
    try:
        process = await anyio.open_process(
            command,
            env={**get_default_environment(), **environment},
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        raise CaptureError("disconnected") from None
    deliver, incoming = anyio.create_memory_object_stream[SessionMessage | Exception]()
    outgoing, collect = anyio.create_memory_object_stream[SessionMessage]()
    try:
        with deliver, incoming, outgoing, collect:
            async with anyio.create_task_group() as pumps:
                pumps.start_soon(_receive, process, deliver)
                pumps.start_soon(_send, process, collect)
                yield incoming, outgoing
                pumps.cancel_scope.cancel()
    finally:
        with anyio.CancelScope(shield=True):
            await _stop_process_tree(process)


async def _receive(process: Process, deliver: MemoryObjectSendStream[SessionMessage | Exception]) -> None:
    assert process.stdout
    lines = BufferedByteReceiveStream(process.stdout)
    with deliver, suppress(anyio.IncompleteRead, anyio.BrokenResourceError, OSError):
        while True:
            try:
                line = await lines.receive_until(b"\n", MAX_LINE_BYTES)
            except anyio.DelimiterNotFound:
                raise CaptureError("overflow") from None
            if message := _parse(line):
                await deliver.send(SessionMessage(message))
            else:
                # A flood of notifications must not keep a deadline from firing.
                await anyio.lowlevel.checkpoint()


def _parse(line: bytes) -> types.JSONRPCMessage | None:
    """Passes on answers and pings. Anything else that a server may say is of no use to us."""
    try:
        message = types.jsonrpc_message_adapter.validate_python(wire.strict_json(line), by_name=False)
    except ValueError:
        raise CaptureError("malformed") from None
    if isinstance(message, types.JSONRPCNotification):
        require(message.method != "notifications/tools/list_changed", "server_drift")
        return None
    if isinstance(message, types.JSONRPCRequest):
        require(message.method == "ping", "malformed")
        return types.JSONRPCRequest(jsonrpc="2.0", id=message.id, method="ping")
    # We number our requests, and the SDK would log any other id.
    require(isinstance(message.id, int), "malformed")
    return message


async def _send(process: Process, collect: MemoryObjectReceiveStream[SessionMessage]) -> None:
    assert process.stdin
    async for item in collect:
        try:
            await process.stdin.send(item.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
        except (anyio.BrokenResourceError, anyio.ClosedResourceError, OSError):
            raise CaptureError("disconnected") from None


async def _stop_process_tree(process: Process) -> None:
    assert process.stdin
    process_tree = []
    if process.returncode is None:
        with suppress(psutil.Error):
            process_tree = [server := psutil.Process(process.pid), *server.children(recursive=True)]
    with anyio.move_on_after(EXIT_SECONDS), suppress(anyio.BrokenResourceError, OSError):
        await process.stdin.aclose()
        await process.wait()
    for member in process_tree:
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":
        # Also reaches the orphans of a server that has already gone.
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    with anyio.move_on_after(EXIT_SECONDS * 10), suppress(anyio.BrokenResourceError, OSError):
        await process.aclose()
