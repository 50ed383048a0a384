"""The harness's client for the workload window.

Pictures are sent over a private socket. The assistant's actions go through the UI server.
"""

import asyncio
import io
import os
import secrets
import sys
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import NamedTuple

import mcp_types as types
import msgspec
from mcp import Client, MCPError, StdioServerParameters
from PIL import Image

from workprint.assist.clock import now_ms
from workprint.assist.desktop.drawing import HEIGHT, WIDTH
from workprint.assist.desktop.messages import (
    HARNESS_VARIABLE,
    ActionReceived,
    HarnessMessage,
    LoadPictures,
    ShowPicture,
    WindowFailed,
    WindowMessage,
    WindowOpened,
)
from workprint.assist.screens import Action
from workprint.capture.recording import Region
from workprint.contract.errors import WorkprintError

# The window normally answers in milliseconds. This allows for starting Python while a model uses all the CPU.
TIMEOUT_SECONDS = 60


class WindowInput(NamedTuple):
    action: Action
    at: float


class WindowConnection:
    """The private socket to the window. It is accepted only if the window first sends the shared secret."""

    def __init__(self) -> None:
        self.secret = secrets.token_hex(16)
        self.answers: asyncio.Queue[WindowMessage] = asyncio.Queue()
        self.inputs: asyncio.Queue[WindowInput] = asyncio.Queue()

    async def listen(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            if secrets.compare_digest((await reader.readline()).strip(), self.secret.encode()):
                self._writer = writer
                async for text in reader:
                    message = msgspec.json.decode(text, type=WindowMessage)
                    if isinstance(message, ActionReceived):
                        self.inputs.put_nowait(WindowInput(message.action, now_ms()))
                    else:
                        self.answers.put_nowait(message)
        except (ConnectionError, asyncio.CancelledError):
            # Python 3.11 logs a traceback for a connection's task that ends as cancelled.
            pass
        finally:
            writer.close()

    def send(self, message: HarnessMessage) -> None:
        if self._writer.is_closing():
            raise WorkprintError("The workload's window was closed.")
        self._writer.write(msgspec.json.encode(message) + b"\n")


class WindowClient:
    def __init__(self, connection: WindowConnection, ui: Client, region: Region) -> None:
        self._connection, self.ui, self.region = connection, ui, region

    async def load(self, pictures: Iterable[Image.Image]) -> None:
        """Readies a scenario's pictures, so that showing one later takes no decoding."""
        self._connection.send(LoadPictures([_as_png(picture) for picture in pictures]))
        with _window_faults():
            await asyncio.wait_for(self._connection.answers.get(), TIMEOUT_SECONDS)

    def show(self, picture: int) -> None:
        self._connection.send(ShowPicture(picture))

    async def act(self, tool: str, value: str) -> tuple[str, WindowInput | None]:
        """Performs an action. Returns the UI server's reply, and the input that the window reports having received."""
        with _window_faults():
            result = await self.ui.call_tool(tool, {"value": value})
            reply = " ".join(part.text for part in result.content if isinstance(part, types.TextContent))
            return reply, None if result.is_error else await asyncio.wait_for(
                self._connection.inputs.get(), TIMEOUT_SECONDS
            )

    def stray_inputs(self) -> list[Action]:
        """Returns and clears the inputs that the window received but that no call to `act` caused."""
        return [self._connection.inputs.get_nowait().action for _ in range(self._connection.inputs.qsize())]


@asynccontextmanager
async def open_window(display: str | None) -> AsyncIterator[WindowClient]:
    connection = WindowConnection()
    listener = await asyncio.start_server(connection.listen, "127.0.0.1", 0)
    environment = {**os.environ, HARNESS_VARIABLE: f"{listener.sockets[0].getsockname()[1]} {connection.secret}"}
    process = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "workprint.assist.desktop.ui_server"],
        env=environment | ({"DISPLAY": display} if display else {}),
    )
    try:
        async with Client(process, read_timeout_seconds=TIMEOUT_SECONDS, validate_tool_results=False) as ui:
            opened = await connection.answers.get()
            assert isinstance(opened, WindowOpened)
            yield WindowClient(connection, ui, Region(opened.left, opened.top, WIDTH, HEIGHT))
    except* MCPError:
        message = None if connection.answers.empty() else connection.answers.get_nowait()
        reason = message.reason if isinstance(message, WindowFailed) else "its process ended"
        raise WorkprintError(
            f"The workload's window did not open ({reason}). It needs a display, and Python with Tk (python3-tk)."
        ) from None
    finally:
        listener.close()


@contextmanager
def _window_faults() -> Iterator[None]:
    try:
        yield
    except (MCPError, TimeoutError):
        raise WorkprintError("The workload's window stopped answering.") from None


def _as_png(picture: Image.Image) -> bytes:
    picture.save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()
