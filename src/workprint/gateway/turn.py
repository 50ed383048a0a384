"""Makes the events that record one request and its reply."""

import hashlib
import uuid
from functools import cached_property

import msgspec

from workprint.contract.events import Payload
from workprint.gateway.clients.activity import ClientActivity
from workprint.gateway.commands import run_payload
from workprint.gateway.conversation import ChatRequest, Reply
from workprint.gateway.event_log import EventBatch, PendingEvent
from workprint.gateway.secrets import SecretMasker
from workprint.store.schema import now

# The most prompts, and the most commands, recorded from one request. An agent runs only a handful of commands at once.
MAX_NEW_ITEMS = 200


class AiPayload(Payload, omit_defaults=True, gc=False):
    """Adds two keys that are stored for people who read the record, and that analysis does not use."""

    client: str | None = None
    tokens: int | None = None


class TurnRecorder:
    def __init__(
        self,
        session_id: str,
        provider: str,
        model: str,
        conversation: ChatRequest,
        activity: ClientActivity,
        estimated_input: int,
    ) -> None:
        self.session_id = session_id
        self.response_id = f"response-{uuid.uuid4().hex}"
        self._asked_at = now()
        self._common_payload = AiPayload(provider=provider, model=model, client=activity.client)
        self._conversation = conversation
        self._activity = activity
        self._estimated_input = estimated_input

    def request_events(self) -> EventBatch:
        """The request's new prompts, and the commands that the agent has run since its last request."""
        activity = self._activity
        secrets = SecretMasker(self._conversation) if activity.commands or self._prompts else None
        events = []
        if secrets:
            for run in activity.commands[-MAX_NEW_ITEMS:]:
                key = self._key("run", run.call_id, run.command, run.output)
                events.append(PendingEvent(key, "ai.tool_result", self._asked_at, run_payload(run, secrets)))
            for key, text in self._prompts.items():
                payload = msgspec.structs.replace(
                    self._common_payload, prompt_id=key, prompt_text=secrets.mask_code(text)
                )
                events.append(PendingEvent(key, "ai.prompt", self._asked_at, payload))
        return self._batch(events)

    def reply_events(self, reply: Reply) -> EventBatch:
        text, calls, tokens = reply.text, reply.calls, reply.tokens(self._estimated_input)
        ended_at = now()
        secrets = SecretMasker(self._conversation, calls)
        payload = msgspec.structs.replace(
            self._common_payload,
            prompt_id=next(reversed(self._prompts), None),
            response_id=self.response_id,
            response_text=secrets.mask_code(text),
            tool_calls=[secrets.mask_call(call) for call in calls] or None,
            partial=None if reply.finished else True,
            streamed_ms=max(round((ended_at - self._asked_at).total_seconds() * 1000), 0),
            tokens=tokens,
        )
        # A reply to a side request is not scored. It is still recorded, because any client can mark a request as one.
        event_type = "ai.side_response" if self._activity.is_side and not calls else "ai.response"
        events = [PendingEvent(self.response_id, event_type, ended_at, payload)] if text or calls else []
        if reply.is_unreadable:
            note = msgspec.structs.replace(payload, response_text=None, tool_calls=None, partial=None, tokens=None)
            events.append(PendingEvent(f"unread-{self.response_id}", "ai.capture_partial", ended_at, note))
        return self._batch(events)

    @cached_property
    def _prompts(self) -> dict[str, str]:
        """The new prompts by id. The same text at the same point of a conversation is a retry, and gets the same id."""
        replies = [message for message in self._conversation.messages if message.role == "assistant"]
        last = [(each.texts, [call.id for call in each.calls]) for each in replies[-1:]]
        place = (self._activity.thread, self._conversation.previous_response_id, len(replies), last)
        return {
            self._key("prompt", prompt.id or (place, number), prompt.text): prompt.text
            for number, prompt in enumerate(self._activity.prompts[-MAX_NEW_ITEMS:])
            if prompt.text.strip()
        }

    def _batch(self, events: list[PendingEvent]) -> EventBatch:
        return EventBatch(self.session_id, self._key("thread", self._activity.client, self._activity.thread), events)

    def _key(self, kind: str, *parts: object) -> str:
        return f"{kind}-{hashlib.sha256(msgspec.json.encode((self.session_id, parts))).hexdigest()[:24]}"
