"""A scripted AI provider on loopback, which speaks chat completions, responses and messages."""

import itertools
import json
import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "provider-key-that-stays-on-the-server"
MODELS = ["text-embedding-small", "scripted-small", "scripted-large"]

_numbers = itertools.count(1)


@dataclass
class Call:
    """A tool call. Text in place of a mapping makes it one of the responses format's custom tool calls."""

    name: str
    arguments: dict | str
    id: str = field(default_factory=lambda: f"call_{next(_numbers)}")


@dataclass
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    # In and out. None is a provider that reports no usage.
    usage: tuple[int, int] | None = (100, 20)
    # Tokens that a chat completion counts in its total alone, as Gemini's does.
    thinking: int = 0
    # A response's id, and a body to send as it is in place of all the rest.
    id: str | None = None
    raw: str | None = None
    # With an error's status, `text` is its message.
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Sent in place of a stream's last event.
    error: str | None = None
    # A stream stops after the piece of text that holds these words, until `resume` is set. With `crash`, it ends there.
    pause_after: str | None = None
    crash: bool = False
    resume: threading.Event = field(default_factory=threading.Event)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


class Upstream(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.other_hosts = []
        self.models = list(MODELS)
        self.otherwise = Reply("Noted.")
        self._script = []
        self._lock = threading.Lock()

    def settings(self, *providers):
        """For `serving(folder, **upstream.settings())`."""
        values = {"base_url": self.url, "api_key": KEY}
        return {f"{name}_{key}": values[key] for name in providers or ("openai", "anthropic") for key in values}

    def script(self, *replies, when=lambda request: True):
        """Each answers one request that `when` accepts, in order. Text stands for a plain reply."""
        self._script += [(Reply(reply) if isinstance(reply, str) else reply, when) for reply in replies]

    def reset(self):
        self._script.clear()
        self.models = list(MODELS)
        self.requests.clear()

    def reply_to(self, request):
        with self._lock:
            due = next((index for index, (_, when) in enumerate(self._script) if when(request)), None)
            return self.otherwise if due is None else self._script.pop(due)[0]


@contextmanager
def scripted_upstream(kind=Upstream):
    with kind() as upstream:
        threading.Thread(target=upstream.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield upstream
        finally:
            upstream.shutdown()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        if self._admitted():
            models = [{"id": model} if isinstance(model, str) else model for model in self.server.models]
            listed = [{**model, "object": "model", "type": "model"} for model in models]
            self._json({"object": "list", "data": listed, "has_more": False})

    def do_CONNECT(self):
        """As a client's proxy, it notes each attempt to reach another host, and lets none through."""
        self.server.other_hosts.append(self.path)
        self._json({}, 403)

    def do_POST(self):
        if not (request := self._admitted()):
            return
        route = self.path.partition("?")[0].removeprefix("/v1/")
        if route.endswith("_tokens"):
            self._json({"input_tokens": 42})
        elif (reply := self.server.reply_to(request)).status != 200:
            self._error(reply.status, reply.text, reply.headers)
        elif reply.raw is not None:
            kind = "text/event-stream" if request.body.get("stream") else "application/json"
            self._begin(200, {"content-type": kind, "content-length": len(reply.raw.encode())})
            self.wfile.write(reply.raw.encode())
        elif request.body.get("stream"):
            self._stream(reply, _FORMATS[route](reply, request.body)[1])
        else:
            self._json(_FORMATS[route](reply, request.body)[0], headers=reply.headers)

    def _stream(self, reply, events):
        self._begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked", **reply.headers})
        pause_after = reply.pause_after
        if reply.error:
            events[-1] = {"type": "error", "error": {"type": "scripted_error", "message": reply.error}}
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            text = f"{name}data: {event if event == '[DONE]' else json.dumps(event, ensure_ascii=False)}\n\n"
            self.wfile.write(b"%x\r\n%b\r\n" % (len(text.encode()), text.encode()))
            if pause_after and pause_after in text:
                if reply.crash:
                    self.connection.shutdown(socket.SHUT_RDWR)
                    return
                pause_after = None
                reply.resume.wait(120)
        self.wfile.write(b"0\r\n\r\n")

    def _admitted(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, json.loads(sent or b"{}"))
        self.server.requests.append(request)
        key = self.headers.get("x-api-key") or self.headers.get("authorization", "").removeprefix("Bearer ")
        return request if key == KEY else self._error(401, f"Incorrect API key provided: {key}")

    def _error(self, status, message, headers=None):
        self._json({"type": "error", "error": {"type": "scripted_error", "message": message}}, status, headers)

    def _json(self, value, status=200, headers=None):
        body = json.dumps(value).encode()
        self._begin(status, {"content-type": "application/json", "content-length": len(body), **(headers or {})})
        self.wfile.write(body)

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()


def _pieces(text):
    return text.splitlines(keepends=True)


def _halves(arguments):
    text = json.dumps(arguments)
    return text[: len(text) // 2], text[len(text) // 2 :]


def _chat(reply, body):
    head = {"id": f"chatcmpl-{next(_numbers)}", "created": 1, "model": body["model"]}
    usage = reply.usage and {
        "prompt_tokens": reply.usage[0],
        "completion_tokens": reply.usage[1],
        "total_tokens": sum(reply.usage) + reply.thinking,
    }
    finish = "tool_calls" if reply.calls else "stop"

    def call(each, arguments):
        return {"id": each.id, "type": "function", "function": {"name": each.name, "arguments": arguments}}

    def chunk(delta, finish_reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return {**head, "object": "chat.completion.chunk", "choices": [choice]}

    events = [chunk({"role": "assistant", "content": ""}), *(chunk({"content": text}) for text in _pieces(reply.text))]
    for index, each in enumerate(reply.calls):
        first, second = _halves(each.arguments)
        events.append(chunk({"tool_calls": [{"index": index, **call(each, first)}]}))
        events.append(chunk({"tool_calls": [{"index": index, "function": {"arguments": second}}]}))
    events.append(chunk({}, finish))
    if usage and body.get("stream_options", {}).get("include_usage"):
        events.append({**chunk({}), "choices": [], "usage": usage})
    calls = [call(each, json.dumps(each.arguments)) for each in reply.calls]
    message = {"role": "assistant", "content": reply.text or None, "tool_calls": calls or None}
    choices = [{"index": 0, "message": message, "finish_reason": finish}]
    return {**head, "object": "chat.completion", "choices": choices, "usage": usage}, [*events, "[DONE]"]


def _responses(reply, body):
    head = {"id": reply.id or f"resp_{next(_numbers)}", "object": "response", "created_at": 1, "model": body["model"]}
    events = [{"type": "response.created", "response": {**head, "status": "in_progress", "output": []}}]
    output = []

    def add(item, begun, steps):
        item = {"id": f"item_{next(_numbers)}", "status": "completed", **item}
        place = {"output_index": len(output)}
        events.append({"type": "response.output_item.added", **place, "item": {**item, **begun}})
        events.extend({**step, **place, "item_id": item["id"]} for step in steps)
        events.append({"type": "response.output_item.done", **place, "item": item})
        output.append(item)

    if reply.text:
        part = {"type": "output_text", "text": reply.text, "annotations": []}
        steps = [{"type": "response.content_part.added", "content_index": 0, "part": {**part, "text": ""}}]
        steps += [{"type": "response.output_text.delta", "content_index": 0, "delta": t} for t in _pieces(reply.text)]
        add({"type": "message", "role": "assistant", "content": [part]}, {"content": []}, steps)
    for each in reply.calls:
        named = {"call_id": each.id, "name": each.name}
        if isinstance(each.arguments, str):
            steps = [{"type": "response.custom_tool_call_input.delta", "delta": t} for t in _pieces(each.arguments)]
            add({"type": "custom_tool_call", **named, "input": each.arguments}, {"input": ""}, steps)
        else:
            steps = [{"type": "response.function_call_arguments.delta", "delta": t} for t in _halves(each.arguments)]
            add({"type": "function_call", **named, "arguments": json.dumps(each.arguments)}, {"arguments": ""}, steps)
    usage = reply.usage and {
        "input_tokens": reply.usage[0],
        "output_tokens": reply.usage[1],
        "total_tokens": sum(reply.usage),
    }
    whole = {**head, "status": "completed", "output": output, "usage": usage}
    events.append({"type": "response.completed", "response": whole})
    return whole, [{**event, "sequence_number": number} for number, event in enumerate(events)]


def _messages(reply, body):
    head = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "model": body["model"]}
    read, written = reply.usage or (0, 0)
    begun = {**head, "content": [], "stop_reason": None, "usage": {"input_tokens": read, "output_tokens": 1}}
    events = [{"type": "message_start", "message": begun}, {"type": "ping"}]
    content = []

    def add(block, empty, deltas):
        place = {"index": len(content)}
        events.append({"type": "content_block_start", **place, "content_block": {**block, **empty}})
        events.extend({"type": "content_block_delta", **place, "delta": delta} for delta in deltas)
        events.append({"type": "content_block_stop", **place})
        content.append(block)

    if reply.text:
        deltas = [{"type": "text_delta", "text": text} for text in _pieces(reply.text)]
        add({"type": "text", "text": reply.text}, {"text": ""}, deltas)
    for each in reply.calls:
        deltas = [{"type": "input_json_delta", "partial_json": text} for text in _halves(each.arguments)]
        add({"type": "tool_use", "id": each.id, "name": each.name, "input": each.arguments}, {"input": {}}, deltas)
    stop = {"stop_reason": "tool_use" if reply.calls else "end_turn", "stop_sequence": None}
    events += [{"type": "message_delta", "delta": stop, "usage": {"output_tokens": written}}, {"type": "message_stop"}]
    return {**head, **stop, "content": content, "usage": {"input_tokens": read, "output_tokens": written}}, events


_FORMATS = {"chat/completions": _chat, "responses": _responses, "messages": _messages}
