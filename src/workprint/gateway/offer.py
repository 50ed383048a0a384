"""Which models a session is offered, for the AI panel, for agents, and in the providers' own lists."""

import asyncio
import re
from typing import Any

import msgspec
from msgspec import Struct

from workprint.contract.errors import WorkprintError
from workprint.contract.settings import Settings
from workprint.gateway.budget import Balance
from workprint.gateway.errors import TRY_AGAIN, SetupError, UpstreamError
from workprint.gateway.formats import Api
from workprint.gateway.output_limit import MIN_OUTPUT_TOKENS
from workprint.gateway.policy import SessionPolicy
from workprint.gateway.upstream_client import UpstreamClient
from workprint.gateway.upstreams import APIS, Upstream, check_lists_models, upstream_problem

LISTING_TIMEOUT_SECONDS = 10
MAX_OFFERED_MODELS = 40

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
# If a provider lists a model with this prefix, the agent made for that API (Codex or Claude Code) keeps its default.
_OWN_MODEL_PREFIXES: dict[Api, str] = {"openai": "gpt-", "anthropic": "claude-"}


class OfferedModel(Struct):
    api: Api
    provider: str
    id: str


class ModelOffer(Struct):
    """With no models, `problem` tells the candidate why."""

    # The first is the default.
    models: list[OfferedModel] = []
    problem: str | None = None
    tokens_left: int = 0
    # The model that an agent must be told to use, for each API where its own default would be refused.
    agent_models: dict[Api, str] = {}


class _Architecture(Struct):
    output_modalities: list[str] | None = None


class _ListedModel(Struct):
    id: str
    created: float | None = None
    # OpenRouter's account of what the model produces.
    architecture: _Architecture | None = None

    @property
    def can_chat(self) -> bool:
        produces = (self.architecture and self.architecture.output_modalities) or ["text"]
        return produces == ["text"] and not _NOT_FOR_CHAT.search(self.id.lower())


class _ModelList(Struct):
    data: list[dict[str, Any]] | None = None


async def make_offer(client: UpstreamClient, settings: Settings, policy: SessionPolicy, balance: Balance) -> ModelOffer:
    apis = [api for api in APIS if getattr(settings, f"{api}_base_url")]
    if not apis:
        raise SetupError(upstream_problem(settings) or "", "There is no AI in this session. Carry on without it.")
    if balance.left + balance.reserved < MIN_OUTPUT_TOKENS:
        raise policy.budget.exhausted(0)
    offer, usable = ModelOffer(tokens_left=max(balance.left, 0)), []
    problems: list[WorkprintError] = []
    for api in apis:
        try:
            usable.append(policy.upstream(settings, api))
        except WorkprintError as problem:
            problems.append(problem)
    for upstream in usable:
        named = policy.named_models(upstream)
        try:
            names = (
                _own_models(upstream, named, alone=len(usable) == 1) if named else await _chat_models(client, upstream)
            )
        except WorkprintError as problem:
            problems.append(problem)
            continue
        offer.models += [OfferedModel(upstream.api, upstream.provider, name) for name in names]
        if names and (named or not any(name.startswith(_OWN_MODEL_PREFIXES[upstream.api]) for name in names)):
            offer.agent_models[upstream.api] = names[0]
    for each in problems:
        if isinstance(each, SetupError):
            each.report()
    offer.problem = None if offer.models else " ".join(dict.fromkeys(map(str, problems)))
    return offer


async def list_models(client: UpstreamClient, upstream: Upstream, policy: SessionPolicy) -> dict[str, object]:
    """The models that the session may use, in a shape that both OpenAI's and Anthropic's clients can read."""
    if named := policy.manifest.allowed_models or policy.named_models(upstream):
        data = [{"id": name, "object": "model", "type": "model", "display_name": name} for name in named]
    else:
        data = await _listing(client, upstream)
    return {"object": "list", "data": data, "has_more": False}


def _own_models(upstream: Upstream, named: list[str], *, alone: bool) -> list[str]:
    """With both providers in use, each is offered only its own share of a task's models."""
    return [name for name in dict.fromkeys(named) if alone or name == upstream.model or upstream.is_usual_for(name)]


async def _chat_models(client: UpstreamClient, upstream: Upstream) -> list[str]:
    """The provider's chat models: known chat families first, and within each group the newest first."""
    try:
        listed = msgspec.convert(await _listing(client, upstream), list[_ListedModel])
    except msgspec.ValidationError:
        raise _no_model(upstream) from None
    listed.sort(key=lambda model: (not _CHAT_FAMILIES.search(model.id.lower()), -(model.created or 0)))
    if names := [model.id for model in listed if model.can_chat]:
        return names[:MAX_OFFERED_MODELS]
    raise _no_model(upstream)


async def _listing(client: UpstreamClient, upstream: Upstream) -> list[dict[str, Any]]:
    check_lists_models(upstream)
    # Anthropic gives 20 to a page, unless it is asked for more.
    path = "models?limit=1000" if upstream.api == "anthropic" else "models"
    try:
        async with asyncio.timeout(LISTING_TIMEOUT_SECONDS), client.request(upstream, path, {}) as response:
            if response.status == 404:
                raise _no_model(upstream)
            body = await response.read()
        if response.status == 429 or response.status >= 500:
            raise UpstreamError(TRY_AGAIN)
        return msgspec.json.decode(body, type=_ModelList).data or []
    except TimeoutError:
        raise UpstreamError(TRY_AGAIN) from None
    except msgspec.DecodeError:
        raise _no_model(upstream) from None


def _no_model(upstream: Upstream) -> SetupError:
    return SetupError(
        f"The provider lists no chat model. Check {upstream.setting('BASE_URL')}, "
        f"or name a model in {upstream.setting('MODEL')}."
    )
