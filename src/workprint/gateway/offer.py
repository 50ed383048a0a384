"""Which models a session is offered, for the AI panel, for agents, and in the providers' own lists."""

import asyncio
import re
from typing import Any

import msgspec
from msgspec import Struct

from workprint.contract.errors import WorkprintError
from workprint.contract.settings import Settings
from workprint.gateway.budget import Balance
from workprint.gateway.door import Door
from workprint.gateway.errors import TRY_AGAIN, SetupError, UpstreamError
from workprint.gateway.formats import Api
from workprint.gateway.output_limit import MIN_OUTPUT_TOKENS
from workprint.gateway.policy import Allowance
from workprint.gateway.upstreams import APIS, Upstream, check_lists_models, upstream_problem

LISTING_SECONDS = 10
MAX_OFFERED = 40

# Providers list all that they sell, and most do not say what each model is for. These words mark one that does not
# chat, or not in the chat completions format.
_NOT_FOR_CHAT = re.compile(
    r"embed|whisper|tts|dall-e|image|audio|realtime|live|moderation|transcribe|translate|search|davinci|babbage|sora"
    r"|rerank|guard|ocr|bge|minilm|computer-use|codex|turbo-instruct|(?:^|/)(?:gpt|o\d).*-pro\b"
)
# No such list is ever complete, so models of a family that is known to chat come first, and one is the default.
_CHAT_FAMILIES = re.compile(
    r"(?:^|/)(?:gpt-\d|gpt-oss|o\d|claude-|gemini-\d|grok-\d)|llama|qwen|mistral|gemma|deepseek|phi-?\d|glm|kimi"
)
# An agent's own choice of model is right where the provider is its maker.
_MAKERS_MODELS: dict[Api, str] = {"openai": "gpt-", "anthropic": "claude-"}


class Model(Struct):
    api: Api
    provider: str
    id: str


class Offer(Struct):
    """With no models, `problem` tells the candidate why."""

    # The first is the default.
    models: list[Model] = []
    problem: str | None = None
    tokens_left: int = 0
    # The model that an agent must be told to use, for each API where its own default would be refused.
    agent_models: dict[Api, str] = {}


class _Architecture(Struct):
    output_modalities: list[str] | None = None


class _Listed(Struct):
    id: str
    created: float | None = None
    # OpenRouter's account of what the model produces.
    architecture: _Architecture | None = None

    @property
    def can_chat(self) -> bool:
        produces = (self.architecture and self.architecture.output_modalities) or ["text"]
        return produces == ["text"] and not _NOT_FOR_CHAT.search(self.id.lower())


class _Listing(Struct):
    data: list[dict[str, Any]] | None = None


async def make_offer(door: Door, settings: Settings, allowance: Allowance, balance: Balance) -> Offer:
    apis = [api for api in APIS if getattr(settings, f"{api}_base_url")]
    if not apis:
        raise SetupError(upstream_problem(settings) or "", "There is no AI in this session. Carry on without it.")
    if balance.left + balance.reserved < MIN_OUTPUT_TOKENS:
        raise allowance.budget.exhausted(0)
    offer, usable = Offer(tokens_left=max(balance.left, 0)), []
    problems: list[WorkprintError] = []
    for api in apis:
        try:
            usable.append(allowance.upstream(settings, api))
        except WorkprintError as problem:
            problems.append(problem)
    for upstream in usable:
        named = allowance.named_models(upstream)
        try:
            names = (
                _own_models(upstream, named, alone=len(usable) == 1) if named else await _chat_models(door, upstream)
            )
        except WorkprintError as problem:
            problems.append(problem)
            continue
        offer.models += [Model(upstream.api, upstream.provider, name) for name in names]
        if names and (named or not any(name.startswith(_MAKERS_MODELS[upstream.api]) for name in names)):
            offer.agent_models[upstream.api] = names[0]
    for each in problems:
        if isinstance(each, SetupError):
            each.report()
    offer.problem = None if offer.models else " ".join(dict.fromkeys(map(str, problems)))
    return offer


async def list_models(door: Door, upstream: Upstream, allowance: Allowance) -> dict[str, object]:
    """In a shape that both providers' clients read."""
    if named := allowance.manifest.allowed_models or allowance.named_models(upstream):
        data = [{"id": name, "object": "model", "type": "model", "display_name": name} for name in named]
    else:
        data = await _listing(door, upstream)
    return {"object": "list", "data": data, "has_more": False}


def _own_models(upstream: Upstream, named: list[str], *, alone: bool) -> list[str]:
    """With both providers in use, each is offered only its own share of a task's models."""
    return [name for name in dict.fromkeys(named) if alone or name == upstream.model or upstream.is_usual_for(name)]


async def _chat_models(door: Door, upstream: Upstream) -> list[str]:
    """Those of a known family first, and then the newest first."""
    try:
        listed = msgspec.convert(await _listing(door, upstream), list[_Listed])
    except msgspec.ValidationError:
        raise _no_model(upstream) from None
    listed.sort(key=lambda model: (not _CHAT_FAMILIES.search(model.id.lower()), -(model.created or 0)))
    if names := [model.id for model in listed if model.can_chat]:
        return names[:MAX_OFFERED]
    raise _no_model(upstream)


async def _listing(door: Door, upstream: Upstream) -> list[dict[str, Any]]:
    check_lists_models(upstream)
    # Anthropic gives 20 to a page, unless it is asked for more.
    path = "models?limit=1000" if upstream.api == "anthropic" else "models"
    try:
        async with asyncio.timeout(LISTING_SECONDS), door.ask(upstream, path, {}) as answer:
            if answer.status == 404:
                raise _no_model(upstream)
            body = await answer.whole()
        if answer.status == 429 or answer.status >= 500:
            raise UpstreamError(TRY_AGAIN)
        return msgspec.json.decode(body, type=_Listing).data or []
    except TimeoutError:
        raise UpstreamError(TRY_AGAIN) from None
    except msgspec.DecodeError:
        raise _no_model(upstream) from None


def _no_model(upstream: Upstream) -> SetupError:
    return SetupError(
        f"The provider lists no chat model. Check {upstream.setting('BASE_URL')}, "
        f"or name a model in {upstream.setting('MODEL')}."
    )
