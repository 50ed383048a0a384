"""Runs an assistant as a child process, which reads Requests and writes Chunks as lines of JSON."""

import asyncio
import os
import subprocess
import tempfile
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress

import msgspec
import psutil

from workprint.assist.assistants.protocol import MAX_REPLY_CHARS, Chunk, Crashed, Request

# Environment variables that the program does not get. It must see the screen only through the frames that it is sent,
# and must not read this installation's data or keys.
_WITHHELD = ("WORKPRINT_", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")
# JSON can take twelve bytes to escape one character.
_MAX_LINE_BYTES = 12 * MAX_REPLY_CHARS
_ERROR_TAIL_BYTES = 300


class Program:
    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._process: asyncio.subprocess.Process | None = None

    async def stream(self, request: Request) -> AsyncGenerator[str, None]:
        process = self._process or await self._start()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(msgspec.json.encode(request) + b"\n")
            await process.stdin.drain()
            async for line in process.stdout:
                if line.strip():
                    chunk = msgspec.json.decode(line, type=Chunk)
                    yield chunk.text
                    if chunk.done:
                        return
        except (ValueError, RecursionError):
            raise Crashed('It printed a line that is not like {"text": "...", "done": true}.') from None
        except ConnectionError:
            pass
        raise Crashed(f"It ended with status {await process.wait()}. {self._last_error_line()}".strip())

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        if process.returncode is None:
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                for member in (*parent.children(recursive=True), parent):
                    with suppress(psutil.Error):
                        member.kill()
        # A stray descendant can hold the pipe open for ever.
        with suppress(TimeoutError):
            await asyncio.wait_for(process.communicate(b""), 5)
        self._errors.close()

    async def _start(self) -> asyncio.subprocess.Process:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        try:
            self._process = await asyncio.create_subprocess_exec(
                *self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                limit=_MAX_LINE_BYTES,
                env={name: value for name, value in os.environ.items() if not name.startswith(_WITHHELD)},
                # In its own process group, so that Ctrl-C stops only the harness and is not counted as a crash.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            self._errors.close()
            raise Crashed(f"{self._command[0]} could not be started: {error.strerror}.") from None
        return self._process

    def _last_error_line(self) -> str:
        self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - _ERROR_TAIL_BYTES, 0))
        return self._errors.read().decode(errors="replace").strip().rpartition("\n")[2]
