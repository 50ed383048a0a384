"""Serves the recorded runs over MCP. It has no tools, and no way to start or stop a recording."""

import base64
import re
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import parse_qsl

import anyio
import mcp_types as types
import msgspec
from mcp import MCPError
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from workprint.capture import wire
from workprint.capture.files import runs_folder
from workprint.capture.local import SERVER_NAME, SERVER_VERSION
from workprint.capture.view import ResourceMissing, RunView

MAX_LISTED_RUNS = 20
MAX_URI_CHARS = 2048
RESOURCE_UNAVAILABLE = -32002

# A request for a batch waits this long for a new record, so that readers get frames at once without polling fast.
LONG_POLL_SECONDS = 0.25
# During that wait, the disk is checked this many times between two grabs of the screen.
POLLS_PER_GRAB = 8

_UNPARSABLE = types.JSONRPCError(
    jsonrpc="2.0", id=None, error=types.ErrorData(code=types.PARSE_ERROR, message="parse error")
)
_ADDRESS = re.compile(
    wire.status_uri(f"(?P<run>{wire.RUN_ID})")
    + r"(?:(?P<batch>/batch)(?:\?(?P<cursor>.*))?|/frame/(?P<frame>[1-9][0-9]{0,9})\?sha256=(?P<sha256>[0-9a-f]{64}))?"
)


class _RunResources:
    def __init__(self, data: Path) -> None:
        self._data = data
        self._view = lru_cache(MAX_LISTED_RUNS)(partial(RunView, data))

    async def list_resources(self, context: object, params: object) -> types.ListResourcesResult:
        starts = [
            path for path in runs_folder(self._data).glob("*/run.json") if re.fullmatch(wire.RUN_ID, path.parent.name)
        ]
        starts.sort(key=lambda path: path.stat().st_mtime_ns, reverse=True)
        return types.ListResourcesResult(
            resources=[
                types.Resource(uri=wire.status_uri(run), name=run, mime_type=wire.JSON, description="A run's status")
                for run in (path.parent.name for path in starts[:MAX_LISTED_RUNS])
            ]
        )

    async def read(self, context: object, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if len(params.uri) > MAX_URI_CHARS:
            raise MCPError(types.INVALID_PARAMS, "uri is too long")
        try:
            return types.ReadResourceResult(contents=[await self._content(params.uri)])
        except (ResourceMissing, OSError, ValueError):
            # The original error is left out, because it could reveal a path on this machine.
            raise MCPError(RESOURCE_UNAVAILABLE, "resource unavailable") from None

    async def _content(self, uri: str) -> types.TextResourceContents | types.BlobResourceContents:
        if not (address := _ADDRESS.fullmatch(uri)):
            raise ResourceMissing
        run = self._view(address["run"])
        if address["frame"]:
            blob = base64.b64encode(run.image(int(address["frame"]), address["sha256"])).decode()
            return types.BlobResourceContents(uri=uri, mime_type=wire.PNG, blob=blob)
        record = await _next_batch(run, address["cursor"] or "") if address["batch"] else run.status()
        return types.TextResourceContents(uri=uri, mime_type=wire.JSON, text=msgspec.json.encode(record).decode())


async def _next_batch(run: RunView, query: str) -> wire.EvidenceBatch:
    numbers = {"afterFrame": 0, "afterSample": 0, "limit": wire.MAX_BATCH}
    unused = set(numbers)
    for name, value in parse_qsl(query, keep_blank_values=True, strict_parsing=True):
        if name not in unused or not re.fullmatch(r"[0-9]{1,10}", value):
            raise ResourceMissing
        unused.remove(name)
        numbers[name] = int(value)
    if not 1 <= numbers["limit"] <= wire.MAX_BATCH:
        raise ResourceMissing
    after = wire.Position(numbers["afterFrame"], numbers["afterSample"])
    with anyio.move_on_after(LONG_POLL_SECONDS):
        while run.is_quiet(after):
            await anyio.sleep(1 / run.start.rate / POLLS_PER_GRAB)
    return run.batch(after, numbers["limit"])


async def _list_tools(context: object, params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[])


async def _list_templates(context: object, params: object) -> types.ListResourceTemplatesResult:
    batch = wire.STATUS_URI + "/batch?afterFrame={afterFrame}&afterSample={afterSample}&limit={limit}"
    frame = wire.STATUS_URI + "/frame/{sequence}?sha256={sha256}"
    return types.ListResourceTemplatesResult(
        resource_templates=[
            types.ResourceTemplate(uri_template=batch, name="batch", mime_type=wire.JSON),
            types.ResourceTemplate(uri_template=frame, name="frame", mime_type=wire.PNG),
        ]
    )


def serve(data: Path) -> None:
    """Answers on stdin and stdout until the client closes them."""
    runs = _RunResources(data)
    server = Server(
        SERVER_NAME,
        version=SERVER_VERSION,
        on_list_tools=_list_tools,
        on_list_resources=runs.list_resources,
        on_list_resource_templates=_list_templates,
        on_read_resource=runs.read,
    )

    async def answer() -> None:
        parsed, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
        async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
            tasks.start_soon(server.run, requests, outgoing, server.create_initialization_options())
            with parsed:
                async for item in incoming:
                    if isinstance(item, SessionMessage):
                        await parsed.send(item)
                    elif isinstance(item, ValidationError) and item.errors()[0]["type"] == "json_invalid":
                        # The SDK ignores a line that is not JSON, but the protocol requires an error in reply.
                        await outgoing.send(SessionMessage(_UNPARSABLE))

    anyio.run(answer)
