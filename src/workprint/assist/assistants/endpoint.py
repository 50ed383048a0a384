"""An assistant behind an OpenAI-compatible streaming chat endpoint."""

import base64
from collections.abc import AsyncGenerator, Mapping

import httpx
import msgspec
from msgspec import Struct

from workprint.assist.assistants.protocol import Crashed, Request
from workprint.contract.addresses import is_loopback

_QUOTED_CHARS = 200


class _Delta(Struct):
    content: str | None = None


class _Choice(Struct):
    delta: _Delta | None = None
    finish_reason: str | None = None


class _Event(Struct):
    choices: list[_Choice] | None = None
    error: object = None


class Endpoint:
    def __init__(self, base_url: str, model: str, settings: Mapping[str, object], api_key: str | None) -> None:
        self._url = base_url.rstrip("/") + "/chat/completions"
        self._fields = {**settings, "model": model, "stream": True}
        self._api_key = api_key
        self._client: httpx.AsyncClient | None = None

    async def stream(self, request: Request) -> AsyncGenerator[str, None]:
        # No retries, which would hide a failure and its delay. No timeout either: the scenario runner applies it.
        self._client = self._client or httpx.AsyncClient(
            headers={"Authorization": f"Bearer {self._api_key}"} if self._api_key else {},
            timeout=None,
            trust_env=not is_loopback(self._url),
        )
        finished = False
        try:
            async with self._client.stream("POST", self._url, json=self._body(request)) as response:
                if response.status_code != httpx.codes.OK:
                    said = await anext(response.aiter_text(), "")
                    raise Crashed(f"It answered with status {response.status_code}: {self._quoted(said)}")
                async for line in response.aiter_lines():
                    field, _, data = line.partition(":")
                    if field != "data" or not data.strip():
                        continue
                    if data.strip() == "[DONE]":
                        finished = True
                        continue
                    event = msgspec.json.decode(data, type=_Event)
                    if event.error:
                        raise Crashed(f"It reported an error: {self._quoted(str(event.error))}")
                    for choice in (event.choices or [])[:1]:
                        finished = finished or bool(choice.finish_reason)
                        yield (choice.delta and choice.delta.content) or ""
        except httpx.HTTPError as error:
            raise Crashed(f"The connection failed: {self._quoted(str(error)) or type(error).__name__}.") from None
        except (msgspec.DecodeError, RecursionError):
            raise Crashed("It sent an event that is not a chat completion chunk.") from None
        if not finished:
            raise Crashed("Its reply was cut off, or was not a stream of chat completion chunks.")

    async def aclose(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aclose()

    def _body(self, request: Request) -> dict[str, object]:
        text = request.prompt + (f"\nThe reply to your last action: {request.tool_reply}" if request.tool_reply else "")
        picture = {"url": "data:image/png;base64," + base64.b64encode(request.png).decode()}
        content = [{"type": "image_url", "image_url": picture}, {"type": "text", "text": text}]
        return {**self._fields, "messages": [{"role": "user", "content": content}]}

    def _quoted(self, text: str) -> str:
        # Some servers repeat a rejected API key in their error, and this text goes into reports.
        return " ".join((text.replace(self._api_key, "[key]") if self._api_key else text).split())[:_QUOTED_CHARS]
