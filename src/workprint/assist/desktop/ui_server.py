"""The window's process: an MCP server on stdio with the two approved actions, and no way to read anything."""

import os
import signal
import socket
import threading
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING

import anyio
import mcp_types as types
import msgspec
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from workprint.assist.desktop.messages import (
    HARNESS_VARIABLE,
    ActionReceived,
    HarnessMessage,
    LoadPictures,
    PicturesLoaded,
    WindowFailed,
    WindowMessage,
    WindowOpened,
)
from workprint.assist.screens import BUTTONS

if TYPE_CHECKING:
    from workprint.assist.desktop.window import WorkloadWindow

MAX_TYPED_CHARS = 200

# Replies depend on the call alone, never on the screen, so they cannot say whether an action was right.
DONE = "Done."
REFUSED = f"Refused. The actions are click, with one of {', '.join(BUTTONS)}; and type, with a short text."

_ARGUMENTS: dict[str, tuple[str, dict[str, object]]] = {
    "click": ("Click the button with this label.", {"enum": list(BUTTONS)}),
    "type": ("Put this text in the text field and submit it.", {"minLength": 1, "maxLength": MAX_TYPED_CHARS}),
}


async def _list_tools(context: object, params: object) -> types.ListToolsResult:
    return types.ListToolsResult(
        tools=[
            types.Tool(
                name=name,
                description=description,
                input_schema={
                    "type": "object",
                    "properties": {"value": {"type": "string", **allowed}},
                    "required": ["value"],
                },
            )
            for name, (description, allowed) in _ARGUMENTS.items()
        ]
    )


async def _serve(window: "WorkloadWindow") -> None:
    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        match params.name, (params.arguments or {}).get("value"):
            case "click", str(label) if label.title() in BUTTONS:
                window.click(label.title())
            case "type", str(text) if 0 < len(text) <= MAX_TYPED_CHARS:
                window.enter(text)
            case _:
                return types.CallToolResult(content=[types.TextContent(text=REFUSED)], is_error=True)
        return types.CallToolResult(content=[types.TextContent(text=DONE)])

    server = Server("workprint-ui", version="1.0.0", on_list_tools=_list_tools, on_call_tool=call_tool)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _handle_messages(window: "WorkloadWindow", harness: socket.socket, send: Callable[[WindowMessage], None]) -> None:
    send(WindowOpened(window.root.winfo_rootx(), window.root.winfo_rooty()))
    for line in harness.makefile("rb"):
        message = msgspec.json.decode(line, type=HarnessMessage)
        if isinstance(message, LoadPictures):
            window.load(message.pictures)
            send(PicturesLoaded())
        else:
            window.show(message.picture)


def _until_either_ends(*jobs: Callable[[], None]) -> None:
    def run(job: Callable[[], None]) -> None:
        try:
            job()
        except ConnectionError:
            pass
        except Exception:
            traceback.print_exc()
        # Exit the whole process, because the other thread is blocked on a read that cannot be interrupted.
        os._exit(0)

    for job in jobs:
        threading.Thread(target=run, args=(job,)).start()


def main() -> None:
    # Ctrl-C also reaches the harness, which decides when this process should stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    port, secret = os.environ[HARNESS_VARIABLE].split()
    harness = socket.create_connection(("127.0.0.1", int(port)))
    harness.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    harness.sendall(f"{secret}\n".encode())

    def send(message: WindowMessage) -> None:
        harness.sendall(msgspec.json.encode(message) + b"\n")

    try:
        from workprint.assist.desktop.window import WorkloadWindow

        window = WorkloadWindow(lambda action: send(ActionReceived(action)))
    except Exception as error:  # Tk is missing or has no display. If it is missing, TclError cannot be imported.
        send(WindowFailed(str(error)))
        return
    jobs = (lambda: _handle_messages(window, harness, send), lambda: anyio.run(_serve, window))
    window.root.after_idle(_until_either_ends, *jobs)
    window.root.mainloop()


if __name__ == "__main__":
    main()
