"""Builds a session one action at a time, giving the events that the recorders would."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import cycle
from typing import Any, Literal, Self
from urllib.parse import urlsplit

import msgspec

from workprint.contract.events import FILE_PREFIX, Source
from workprint.contract.records import Record

Json = dict[str, Any]
Channel = Literal["ide", "browser", "gateway"]

START = datetime(2026, 11, 3, 9, tzinfo=UTC)
HEARTBEAT_MS = 15_000
# People do not type evenly. These multiples of the pace average 1.
KEY_DELAY_FACTORS = (0.7, 1.1, 0.6, 1.5, 0.8, 1.3, 1.0)
APPS = {"editor": "Code", "browser": "Chromium", "terminal": "Terminal", "other": "Notes"}


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class SessionBuilder:
    """Each action returns the builder, so a session reads as a story:

    SessionBuilder().asks("Write it", answer).pastes(code).saves().tests(passed=False).record()

    Text goes in at the cursor, which starts at the end of the open file. `context` takes any field of
    a session file's `session_context`.
    """

    def __init__(
        self,
        session_id: str = "session",
        start: datetime = START,
        *,
        files: Mapping[str, str] | None = None,
        streams: Sequence[Source] = ("desktop", "ide"),
        seconds_per_key: float = 0.2,
        **context: Any,
    ) -> None:
        self.session_id = session_id
        self.start = start
        self.files = dict(files or {"main.py": ""})
        self.context = {"session_id": session_id, "required_streams": list(streams), **context}
        self.seconds_per_key = seconds_per_key
        self.elapsed_ms = 0
        self.path = ""
        self._cursor = 0
        self._opened: set[str] = set()
        self._events: list[Json] = []
        self._streams: dict[Source, str] = {source: source for source in streams}
        self._sequences: Counter[str] = Counter()
        self._rhythm = cycle(KEY_DELAY_FACTORS)
        self._turns = 0
        self._next_heartbeat_ms = HEARTBEAT_MS
        self._focus = ""
        self._ended = False
        self._on_desktop("session.started")
        self.focuses("editor")
        self.emit("ide", "ide.workspace.opened", files={path: _sha256(text) for path, text in self.files.items()})
        self.opens(next(iter(self.files)))

    # Editing

    @property
    def text(self) -> str:
        return self.files[self.path]

    def opens(self, path: str) -> Self:
        """Switches to a file, creating it if there is none."""
        self.path = path
        if path not in self.files:
            self.files[path] = ""
            self._on_file("ide.file.created", text="")
        if path not in self._opened:
            self._opened.add(path)
            language = "python" if path.endswith(".py") else "plaintext"
            self._on_file("ide.document.opened", text=self.text, language_id=language)
        self._cursor = len(self.text)
        return self

    def moves_after(self, text: str) -> Self:
        self._cursor = self.text.index(text) + len(text)
        return self

    def moves_to_end(self) -> Self:
        self._cursor = len(self.text)
        return self

    def types(self, text: str, *, chunk: int = 1) -> Self:
        """`chunk` is the characters in each edit: more than one for dictation."""
        for at in range(0, len(text), chunk):
            piece = text[at : at + chunk]
            self.waits(self.seconds_per_key * next(self._rhythm) * len(piece)).edits(piece)
        return self

    def deletes(self, text: str) -> Self:
        """Selects the first place where `text` stands and deletes it, leaving the cursor there."""
        return self.moves_after(text).waits(1).edits("", deleted=len(text))

    def replaces(self, old: str, new: str) -> Self:
        return self.deletes(old).types(new)

    def copies(self, text: str) -> Self:
        return self.waits(1)._on_file("ide.clipboard.copy", selected_text=text)

    def pastes(self, text: str) -> Self:
        self.focuses("editor").waits(1)._on_file("ide.clipboard.paste", pasted_text=text, pasted_chars=_units(text))
        return self.edits(text, "paste")

    def edits(self, text: str, change_source: str = "typing", *, deleted: int = 0, **payload: Any) -> Self:
        """One change, taking no time: `text` replaces the `deleted` characters before the cursor."""
        self.focuses("editor")
        before, gone = self.text[: self._cursor - deleted], self.text[self._cursor - deleted : self._cursor]
        change = {"offset": len(before) if before.isascii() else _units(before), "deleted": _units(gone), "text": text}
        self.files[self.path] = before + text + self.text[self._cursor :]
        self._cursor = len(before) + len(text)
        return self._on_file("ide.document.changed", changes=[change], change_source=change_source, **payload)

    def overwrites(self, text: str, change_source: str = "disk") -> Self:
        """The whole file changes at once, as by an agent, git or a formatter."""
        return self.moves_to_end().waits(1).edits(text, change_source, deleted=len(self.text))

    def saves(self, **payload: Any) -> Self:
        return self.waits(1)._on_file("ide.document.saved", sha256=_sha256(self.text), **payload)

    def sees_errors(self, errors: int) -> Self:
        return self.waits(1)._on_file("ide.diagnostics.changed", errors=errors, warnings=0)

    # Running

    def runs(self, command: str = "python main.py", exit_code: int = 0, output: str = "", kind: str = "run") -> Self:
        self.focuses("editor").waits(2).emit("ide", "ide.task.started", command=command, task_type=kind).waits(1)
        return self.emit("ide", "ide.task.ended", command=command, task_type=kind, exit_code=exit_code, output=output)

    def tests(self, passed: bool = True, output: str | None = None, command: str = "python -m pytest -q") -> Self:
        return self.runs(command, 0 if passed else 1, output or ("3 passed" if passed else "1 failed"), "test")

    # The AI

    def asks(self, prompt: str, answer: str, *, via: Channel = "ide", provider: str = "openai", **reply: Any) -> Self:
        """One turn. `reply` adds to the response's payload, such as `tool_calls`."""
        self._turns += 1
        source: Source = "ai" if via == "gateway" else via
        prefix = "ai" if via == "gateway" else f"{via}.ai"
        turn = {"provider": provider, "prompt_id": f"prompt-{self._turns}"}
        self.focuses("browser" if via == "browser" else "editor").waits(2 + min(len(prompt), 300) / 5)
        self.emit(source, f"{prefix}.prompt", **turn, prompt_text=prompt).waits(4)
        self.emit(source, f"{prefix}.response", **turn, response_id=self.response_id, response_text=answer, **reply)
        return self.waits(3)

    @property
    def response_id(self) -> str:
        """That of the latest answer."""
        return f"response-{self._turns}"

    def applies(self, text: str) -> Self:
        """Accepts `text` from the latest answer with the editor's own button."""
        self.waits(1)._on_file("ide.ai.accepted", response_id=self.response_id, accepted_text=text, final_text=text)
        return self.edits(text, "ai_accept", response_id=self.response_id)

    def delegates(self, prompt: str, text: str, answer: str = "Done.") -> Self:
        """An agent, through the gateway, writes the open file."""
        call = {
            "id": f"call-{self._turns + 1}",
            "name": "Write",
            "arguments": {"file_path": self.path, "content": text},
        }
        return self.asks(prompt, answer, via="gateway", provider="anthropic", tool_calls=[call]).overwrites(text)

    def agent_tests(self, passed: bool = True, output: str = "") -> Self:
        run: Json = {"command": "python -m pytest -q", "task_type": "test", "exit_code": 0 if passed else 1}
        return self.waits(3).emit("ai", "ai.tool_result", prompt_id=f"prompt-{self._turns}", **run, output=output)

    # The browser, window focus and time

    def visits(self, url: str, **payload: Any) -> Self:
        self.focuses("browser").waits(2)
        return self.emit("browser", "browser.navigation", url=url, domain=urlsplit(url).hostname, **payload)

    def searches(self, query: str) -> Self:
        return self.visits("https://www.google.com/search").emit(
            "browser", "browser.search", query=query, domain="www.google.com"
        )

    def focuses(self, category: str, app_name: str | None = None, *, managed: bool | None = None) -> Self:
        """The editor and the browser are the controller's own unless they are given a name."""
        name = app_name or APPS[category]
        if name != self._focus:
            self._focus = name
            managed = app_name is None and category in ("editor", "browser") if managed is None else managed
            self._on_desktop("os.focus.changed", app_category=category, app_name=name, managed=managed)
        return self

    def waits(self, seconds: float) -> Self:
        until = self.elapsed_ms + round(seconds * 1000)
        while self._next_heartbeat_ms <= until:
            self.elapsed_ms = self._next_heartbeat_ms
            self._next_heartbeat_ms += HEARTBEAT_MS
            self._on_desktop("session.heartbeat")
        self.elapsed_ms = until
        return self

    def idles(self, seconds: float) -> Self:
        return self.waits(seconds)._on_desktop("os.idle", idle_seconds=seconds)

    def sleeps(self, seconds: float) -> Self:
        self.elapsed_ms += round(seconds * 1000)
        self._next_heartbeat_ms += round(seconds * 1000)
        return self._on_desktop("os.suspended", seconds=seconds)

    def restarts(self, source: Source = "ide", *, crashed: bool = False) -> Self:
        """The source's client starts again as a new stream. One that crashed never closed the old one."""
        if not crashed:
            self.emit(source, "stream.closed")
        self._streams[source] = f"{source}{len(self._sequences)}"
        self.waits(5)
        if source == "ide":
            self._opened.clear()
            self.opens(self.path)
        return self

    def ends(self) -> Self:
        if not self._ended:
            self._ended = True
            self.waits(2)._on_desktop("session.ended")
            for source in self._streams:
                if source not in ("ai", "system"):
                    self.emit(source, "stream.closed")
        return self

    # Events

    def emit(self, source: Source, event_type: str, artifact_ref: str = "session", **payload: Any) -> Self:
        stream = self._streams.setdefault(source, source)
        self._sequences[stream] += 1
        moment = (self.start + timedelta(milliseconds=self.elapsed_ms)).astimezone(UTC)
        self._events.append(
            {
                "event_id": f"{stream}-{self._sequences[stream]}",
                "session_id": self.session_id,
                "timestamp_utc": moment.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
                "monotonic_ms": self.elapsed_ms,
                "source": source,
                "stream_id": stream,
                "event_type": event_type,
                "sequence_no": self._sequences[stream],
                "artifact_ref": artifact_ref,
                "payload": payload,
            }
        )
        return self

    @property
    def last_event_id(self) -> str:
        return str(self._events[-1]["event_id"])

    def events(self, *, end: bool = True) -> list[Json]:
        """The events so far. Unless `end` is false, the session is ended first."""
        return list((self.ends() if end else self)._events)

    def session_file(self) -> Json:
        return {"session_context": msgspec.to_builtins(self.context), "events": self.events()}

    def record(self) -> Record:
        return msgspec.convert(self.session_file(), Record)

    def _on_file(self, event_type: str, **payload: Any) -> Self:
        return self.emit("ide", event_type, FILE_PREFIX + self.path, **payload)

    def _on_desktop(self, event_type: str, **payload: Any) -> Self:
        return self.emit("desktop", event_type, **payload) if "desktop" in self._streams else self
