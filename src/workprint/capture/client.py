"""The consumer's MCP client. It connects, lists the server's tools and reads resources, and cannot call a tool."""

import base64
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
import mcp_types as types
import msgspec
from mcp import ClientSession, MCPError
from pydantic import RootModel

from workprint.capture import wire
from workprint.capture.grants import RunAccess
from workprint.capture.pins import Contract, Tool
from workprint.capture.receipts import CaptureError, require
from workprint.capture.transport import open_server

# The handshake waits for a program to start, perhaps over ssh, so its time limit is this multiple of a read's.
START_DEADLINES = 3

# The SDK's result types drop unknown keys, which we need to see to notice a server that differs from the pin.
_RAW_RESULT = RootModel[dict[str, Any]]


class _Text(wire.StrictRecord, frozen=True):
    uri: str
    mime_type: str
    text: str


class _Blob(wire.StrictRecord, frozen=True):
    uri: str
    mime_type: str
    blob: str


class _TextAnswer(wire.StrictRecord, frozen=True):
    contents: tuple[_Text]


class _BlobAnswer(wire.StrictRecord, frozen=True):
    contents: tuple[_Blob]


class CaptureClient:
    def __init__(self, session: ClientSession, deadline: float) -> None:
        self._session = session
        self._deadline = deadline

    async def initialize(self, contract: Contract) -> None:
        source = contract.pin.source
        hello = types.InitializeRequestParams(
            protocol_version=source.protocol_version,
            capabilities=types.ClientCapabilities(),
            client_info=types.Implementation(name="workprint-capture-consumer", version="1"),
        )
        # Not session.initialize(), which asks for the SDK's newest protocol in place of the pinned one.
        async with self._deadline_and_errors(START_DEADLINES):
            found = await self._session.send_request(types.InitializeRequest(params=hello), types.InitializeResult)
            identity = (found.server_info.name, found.server_info.version, found.protocol_version)
            require(identity == (source.server_name, source.server_version, source.protocol_version), "server_drift")
            self._session.adopt(found)
            await self._session.send_notification(types.InitializedNotification())
        async with self._deadline_and_errors():
            listed = (await self._session.send_request(types.ListToolsRequest(), _RAW_RESULT)).root
            tools = msgspec.convert(listed.get("tools"), list[Tool])
        require(contract.allows(tools) and not listed.get("nextCursor"), "server_drift")

    async def text(self, uri: str) -> str:
        async with self._deadline_and_errors():
            (content,) = msgspec.convert(await self._read(uri), _TextAnswer).contents
        require((content.uri, content.mime_type) == (uri, wire.JSON), "malformed")
        require(len(content.text) <= wire.MAX_TEXT_CHARS, "overflow")
        return content.text

    async def image(self, uri: str) -> bytes:
        async with self._deadline_and_errors():
            (content,) = msgspec.convert(await self._read(uri), _BlobAnswer).contents
            require((content.uri, content.mime_type) == (uri, wire.PNG), "malformed")
            require(len(content.blob) <= wire.MAX_BLOB_CHARS, "overflow")
            return base64.b64decode(content.blob, validate=True)

    async def _read(self, uri: str) -> dict[str, Any]:
        request = types.ReadResourceRequest(params=types.ReadResourceRequestParams(uri=uri))
        return (await self._session.send_request(request, _RAW_RESULT)).root

    @asynccontextmanager
    async def _deadline_and_errors(self, deadlines: int = 1) -> AsyncIterator[None]:
        """Sets a time limit, and turns errors into CaptureError, so that no text from the server is passed on."""
        try:
            with anyio.fail_after(self._deadline * deadlines):
                yield
        except TimeoutError:
            raise CaptureError("timeout") from None
        except MCPError as error:
            raise CaptureError("disconnected" if error.code == types.CONNECTION_CLOSED else "unavailable") from None
        except ValueError:
            raise CaptureError("malformed") from None


@asynccontextmanager
async def connect(access: RunAccess, deadline: float) -> AsyncIterator[CaptureClient]:
    async with open_server(access.command, access.environment) as streams, ClientSession(*streams) as session:
        client = CaptureClient(session, deadline)
        await client.initialize(access.contract)
        yield client
