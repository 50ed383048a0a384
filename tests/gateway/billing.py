"""A provider that writes and bills as much as each request lets it."""

import json
import random
import threading
import uuid

from tests.support.upstream import Reply, Upstream

# What it bills for a request with no output limit, and for each thing that it is asked to fetch or search.
UNLIMITED = 600_000
FETCHED = 250_000
_FETCHES = ("//files.invalid/", "file_id", "application/pdf", "web_search", "mcp", "plugins", "item_reference")


def input_tokens(body):
    """As with a real tokenizer, digits cost a token each and other text a quarter of that."""
    text = json.dumps([body.get(name) for name in ("system", "messages", "input", "tools")])
    digits = sum(map(text.count, "0123456789"))
    return digits + (len(text) - digits) // 4 + 4000 * text.count("image/png")


def output_limit(body):
    limits = [body.get(name) for name in ("max_tokens", "max_completion_tokens", "max_output_tokens", "n_predict")]
    return max([int(limit) for limit in limits if limit and int(limit) > 0], default=UNLIMITED)


class BillingUpstream(Upstream):
    def __init__(self):
        super().__init__()
        self.billed = 0
        # With a number, the model stops by itself after so many tokens.
        self.reply_tokens = None
        self._contexts = {}
        self._random = random.Random(0)

    def reset(self):
        super().reset()
        self.billed, self.reply_tokens = 0, None

    def reply_to(self, request):
        body, sent = request.body, json.dumps(request.body)
        read = input_tokens(body) + FETCHED * sum(map(sent.count, _FETCHES))
        if earlier := body.get("previous_response_id"):
            read += self._contexts.get(earlier, FETCHED)
        thinking = (body.get("thinking") or {}).get("budget_tokens", 0) + body.get("reasoning", {}).get("max_tokens", 0)
        each = min(max(output_limit(body), thinking), self.reply_tokens or 10**12)
        written = each * max(int(body.get("n") or 1), int(body.get("best_of") or 1))
        reply = Reply("First\nlast\n", usage=(read, written), pause_after="First", id=f"resp_{uuid.uuid4().hex}")
        if request.path.endswith("completions") and body["model"] == "gemini":
            reply.usage, reply.thinking = (read, 1), written - 1
        with self._lock:
            self.billed += read + written
            self._contexts[reply.id] = read + written
            threading.Timer(self._random.random() / 50, reply.resume.set).start()
        return reply
