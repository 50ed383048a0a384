"""Which models a session is offered, for the AI panel, for agents, and in the providers' own lists."""

import asyncio
import re
from typing import Any

import msgspec
from msgspec import Struct

from workprint.contract.errors import WorkprintError
from workprint.contract.settings import Settings
from workprint.gateway.door import BadUpstream, Door
from workprint.gateway.formats import Api
from workprint.gateway.policy import Allowance
from workprint.gateway.upstreams import APIS, NotSetUp, Upstream, upstream_problem

LISTING_SECONDS = 10
MAX_OFFERED = 40

# OpenAI lists all that it sells. These do not chat, or not in the chat completions format.
_NOT_FOR_CHAT = re.compile(
    r"embed|whisper|tts|dall-e|image|audio|realtime|moderation|transcribe|search|davinci|babbage|sora|rerank"
    r"|computer-use|codex|turbo-instruct|^(?:gpt|o\d).*-pro\b"
)
# An agent's own choice of model is right where the provider is its maker.
_MAKERS_MODELS: dict[Api, str] = {"openai": "gpt-", "anthropic": "claude-"}


class Model(Struct):
    api: Api
    provider: str
    id: str


class Offer(Struct):
    """With no models, `problem` says why, and what to do."""

    # The first is the default.
    models: list[Model] = []
    problem: str | None = None
    tokens_left: int = 0
    # The model that an agent must be told to use, for each API where its own default would be refused.
    agent_models: dict[Api, str] = {}


class _Listed(Struct):
    id: str
    created: float | None = None


class _Listing(Struct):
    data: list[dict[str, Any]] | None = None


async def make_offer(door: Door, settings: Settings, allowance: Allowance) -> Offer:
    upstreams = [api for api in APIS if getattr(settings, f"{api}_base_url")]
    if not upstreams:
        raise NotSetUp(f"This server has no AI provider yet. {upstream_problem(settings)}")
    allowance.check_budget()
    offer, problems, usable = Offer(tokens_left=allowance.tokens_left), [], []
    for api in upstreams:
        try:
            usable.append(allowance.upstream(settings, api))
        except WorkprintError as problem:
            problems.append(str(problem))
    for upstream in usable:
        try:
            names = _named(upstream, allowance, alone=len(usable) == 1)
            is_free = not (names or allowance.manifest.allowed_models)
            names = await _chat_models(door, upstream) if is_free else names
        except WorkprintError as problem:
            problems.append(str(problem))
            continue
        offer.models += [Model(upstream.api, upstream.provider, name) for name in names]
        if names and not (is_free and any(name.startswith(_MAKERS_MODELS[upstream.api]) for name in names)):
            offer.agent_models[upstream.api] = names[0]
    offer.problem = None if offer.models else " ".join(problems)
    return offer


async def list_models(door: Door, upstream: Upstream, allowance: Allowance) -> dict[str, object]:
    """In a shape that both providers' clients read."""
    if allowed := allowance.manifest.allowed_models:
        data = [{"id": name, "object": "model", "type": "model", "display_name": name} for name in allowed]
    else:
        data = await _listing(door, upstream)
    return {"object": "list", "data": data, "has_more": False}


def _named(upstream: Upstream, allowance: Allowance, *, alone: bool) -> list[str]:
    """The models that the admin or the manifest names. With both providers set, Claude's go to Anthropic."""
    chosen = [upstream.model] if upstream.model and allowance.allows(upstream.model) else []
    allowed = allowance.manifest.allowed_models
    own = [name for name in allowed if alone or name.startswith("claude") == (upstream.api == "anthropic")]
    return list(dict.fromkeys(chosen + own))


async def _chat_models(door: Door, upstream: Upstream) -> list[str]:
    """Newest first."""
    remedy = f"The server's admin can name one in WORKPRINT_{upstream.api.upper()}_MODEL."
    try:
        listed = msgspec.convert(await _listing(door, upstream), list[_Listed])
    except (BadUpstream, msgspec.ValidationError) as error:
        raise BadUpstream(f"No model could be chosen. {error} {remedy}") from None
    listed.sort(key=lambda model: -(model.created or 0))
    if names := [model.id for model in listed if not _NOT_FOR_CHAT.search(model.id.lower())]:
        return names[:MAX_OFFERED]
    raise BadUpstream(f"The AI provider lists no chat model. {remedy}")


async def _listing(door: Door, upstream: Upstream) -> list[dict[str, Any]]:
    # Anthropic gives 20 to a page, unless it is asked for more.
    path = "models?limit=1000" if upstream.api == "anthropic" else "models"
    try:
        async with asyncio.timeout(LISTING_SECONDS), door.ask(upstream, path, {}) as answer:
            if answer.status != 200:
                why = "refused the server's key" if answer.status == 401 else f"answered {answer.status}"
                raise BadUpstream(f"The AI provider {why} when asked for its models.")
            return msgspec.json.decode(await answer.whole(), type=_Listing).data or []
    except (TimeoutError, msgspec.DecodeError):
        raise BadUpstream("The AI provider gave no list of its models.") from None
