"""The providers that the admin has set. Nothing in a request can choose another address."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from workprint.contract.settings import Settings
from workprint.gateway.errors import SetupError
from workprint.gateway.formats import Api

APIS: tuple[Api, ...] = ("openai", "anthropic")
ANTHROPIC_VERSION = "2023-06-01"
# A shorter key is a placeholder for a local server, and hiding it would blank ordinary words.
MIN_SECRET_KEY_CHARS = 8

# OpenAI quotes a wrong key with its middle starred out.
_STARRED_KEY = re.compile(rb"(?<![\w*-])[\w-]{1,20}\*{4,}[\w-]{1,20}")
# Azure's portal gives the address of a route with an `api-version`, which its v1 API does not need.
_ADDRESS = re.compile(r"(https?://[^\s/?#\[\]]*(?:\[[0-9a-fA-F:.]+\](?::\d+)?)?)(/[^\s?#]*)?(?:\?api-version=[\w.-]+)?")
_ROUTE = re.compile(r"/(?:chat/completions|responses|messages)\Z")
_AZURE_HOSTS = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")
_AZURE_DEPLOYMENT = re.compile(r"/openai/deployments/([^/]+)")
_OPENAI_MODEL = re.compile(r"gpt-\d|o\d")


@dataclass(frozen=True)
class Upstream:
    api: Api
    base_url: str = field(repr=False)
    key: str | None = field(repr=False)
    # The model that the admin named. Unless a task lists its own, no other is served.
    model: str | None

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or ""

    @property
    def provider(self) -> str:
        """The name by which a manifest allows this provider. A compatible server takes the name of the API it
        speaks."""
        return "google" if self.host == "generativelanguage.googleapis.com" else self.api

    @property
    def is_azure(self) -> bool:
        return self.host.endswith(_AZURE_HOSTS)

    @property
    def credentials(self) -> dict[str, str]:
        if not self.key:
            return {}
        bearer = {"authorization": f"Bearer {self.key}"}
        if self.api == "openai":
            return bearer
        # Anthropic and Foundry read a bearer token as a user's sign-in and reject a key there. vLLM and OpenRouter need
        # the key as a bearer token.
        return {"x-api-key": self.key} | ({} if self.is_azure or self.host == "api.anthropic.com" else bearer)

    def is_openai(self, model: str) -> bool:
        """Whether OpenAI's own API answers for this model, directly or behind a proxy."""
        return self.is_azure or self.host.endswith(".openai.com") or bool(_OPENAI_MODEL.match(model))

    def is_usual_for(self, model: str) -> bool:
        """A task's list of models does not say which provider has each. Claude's are taken to be Anthropic's."""
        return model.startswith("claude") == (self.api == "anthropic")

    def without_key(self, error: bytes) -> bytes:
        if self.key and len(self.key) >= MIN_SECRET_KEY_CHARS:
            for written in (self.key, self.key.replace("/", "\\/")):
                error = error.replace(written.encode(), b"[key]")
        return _STARRED_KEY.sub(b"[key]", error)

    def setting(self, name: str) -> str:
        return f"WORKPRINT_{self.api.upper()}_{name}"


def find_upstream(settings: Settings, api: Api) -> Upstream:
    base_url, key, model = (getattr(settings, f"{api}_{name}") for name in ("base_url", "api_key", "model"))
    prefix = f"WORKPRINT_{api.upper()}"
    if not base_url:
        raise SetupError(
            f"Set {prefix}_BASE_URL and {prefix}_API_KEY, where the server runs, and restart it.",
            f"Tools that need {'OpenAI' if api == 'openai' else 'Anthropic'} are not available in this session.",
        )
    address = _ADDRESS.fullmatch(base_url)
    if not address:
        raise SetupError(f"The server's {prefix}_BASE_URL must look like https://HOST/v1.")
    if key and not re.fullmatch(r"[!-~]+", key):
        raise SetupError(f"The server's {prefix}_API_KEY holds a space or a character that no key has.")
    origin, path = address[1], _ROUTE.sub("", (address[2] or "").rstrip("/"))
    deployment = _AZURE_DEPLOYMENT.fullmatch(path)
    api_path = "/openai/v1" if deployment else _api_path(api, urlsplit(origin).hostname or "", path)
    return Upstream(api, origin + api_path, key, model or (deployment[1] if deployment else None))


def upstream_problem(settings: Settings) -> str | None:
    """What the admin must do before the gateway can serve anything, or about a provider that is half set."""
    begun = [api for api in APIS if getattr(settings, f"{api}_base_url") or getattr(settings, f"{api}_api_key")]
    try:
        for api in begun:
            check_lists_models(find_upstream(settings, api))
    except SetupError as problem:
        return problem.remedy
    names = "WORKPRINT_OPENAI_BASE_URL and WORKPRINT_OPENAI_API_KEY, or the same two for ANTHROPIC"
    return None if begun else f"Set {names}, where the server runs, and restart it."


def check_lists_models(upstream: Upstream) -> None:
    """On Azure a request names a deployment, and a key cannot list those."""
    if upstream.is_azure and not upstream.model:
        raise SetupError(f"Azure does not list its deployments. Name yours in {upstream.setting('MODEL')}.")


def _api_path(api: Api, host: str, path: str) -> str:
    """The path that the routes are under, from a base URL as its provider documents it."""
    if host.endswith(_AZURE_HOSTS):
        return f"/{api}/v1"
    # Anthropic's clients add /v1 themselves, so its compatible servers document their base URLs without it.
    lacks_version = api == "anthropic" or path in ("", "/openai") or host == "openrouter.ai"
    return f"{path}/v1" if lacks_version and not path.endswith("/v1") else path
