"""One request and its reply, as entries for the record."""

import hashlib
import uuid
from functools import cached_property

import msgspec

from workprint.contract.events import Payload
from workprint.gateway.clients.reading import Reading
from workprint.gateway.commands import run_payload
from workprint.gateway.conversation import Conversation, Reply
from workprint.gateway.ledger import Entry, Posting
from workprint.gateway.secrets import Secrets
from workprint.store.schema import now

# Of the prompts or results that one request brings. An agent runs a handful of commands at once.
MAX_NEWS = 200


class AiPayload(Payload, omit_defaults=True, gc=False):
    """With the keys that only a reader of the record needs."""

    client: str | None = None
    tokens: int | None = None


class Turn:
    def __init__(
        self,
        session_id: str,
        provider: str,
        model: str,
        conversation: Conversation,
        reading: Reading,
        estimated_input: int,
    ) -> None:
        self.session_id = session_id
        self.response_id = f"response-{uuid.uuid4().hex}"
        self._asked_at = now()
        self._about = AiPayload(provider=provider, model=model, client=reading.client)
        self._conversation = conversation
        self._reading = reading
        self._estimated_input = estimated_input

    def asked(self) -> Posting:
        """The request's new prompts, and the commands that the agent has run since its last request."""
        reading = self._reading
        secrets = Secrets(self._conversation) if reading.runs or self._prompts else None
        entries = []
        if secrets:
            for run in reading.runs[-MAX_NEWS:]:
                key = self._key("run", run.call_id, run.command, run.output)
                entries.append(Entry(key, "ai.tool_result", self._asked_at, run_payload(run, secrets)))
            for key, text in self._prompts.items():
                payload = msgspec.structs.replace(self._about, prompt_id=key, prompt_text=secrets.out_of_code(text))
                entries.append(Entry(key, "ai.prompt", self._asked_at, payload))
        return self._posting(entries)

    def answered(self, reply: Reply) -> Posting:
        text, calls, tokens = reply.text, reply.calls, reply.tokens(self._estimated_input)
        ended_at = now()
        secrets = Secrets(self._conversation, calls)
        payload = msgspec.structs.replace(
            self._about,
            prompt_id=next(reversed(self._prompts), None),
            response_id=self.response_id,
            response_text=secrets.out_of_code(text),
            tool_calls=[secrets.out_of_call(call) for call in calls] or None,
            partial=None if reply.finished else True,
            streamed_ms=max(round((ended_at - self._asked_at).total_seconds() * 1000), 0),
            tokens=tokens,
        )
        # Analysis leaves a side reply out. It is kept because any client can claim to be asking for a title.
        event_type = "ai.side_response" if self._reading.is_side and not calls else "ai.response"
        entries = [Entry(self.response_id, event_type, ended_at, payload)] if text or calls else []
        if reply.is_unreadable:
            note = msgspec.structs.replace(payload, response_text=None, tool_calls=None, partial=None, tokens=None)
            entries.append(Entry(f"unread-{self.response_id}", "ai.capture_partial", ended_at, note))
        return self._posting(entries)

    @cached_property
    def _prompts(self) -> dict[str, str]:
        """The same words at the same place in the same conversation are a retry, and so get the same id."""
        replies = [message for message in self._conversation.messages if message.role == "assistant"]
        last = [(each.texts, [call.id for call in each.calls]) for each in replies[-1:]]
        place = (self._reading.thread, self._conversation.follows, len(replies), last)
        return {
            self._key("prompt", words.id or (place, number), words.text): words.text
            for number, words in enumerate(self._reading.words[-MAX_NEWS:])
            if words.text.strip()
        }

    def _posting(self, entries: list[Entry]) -> Posting:
        return Posting(self.session_id, self._key("thread", self._reading.client, self._reading.thread), entries)

    def _key(self, kind: str, *parts: object) -> str:
        return f"{kind}-{hashlib.sha256(msgspec.json.encode((self.session_id, parts))).hexdigest()[:24]}"
