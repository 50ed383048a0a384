"""The providers that the admin has set. Nothing in a request can choose another address."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from workprint.contract.errors import WorkprintError
from workprint.contract.settings import Settings
from workprint.gateway.formats import Api

APIS: tuple[Api, ...] = ("openai", "anthropic")
ANTHROPIC_VERSION = "2023-06-01"
# A shorter key is a placeholder for a local server, and hiding it would blank ordinary words.
SHORTEST_KEY = 8

# OpenAI quotes a wrong key with its middle starred out.
_STARRED_KEY = re.compile(rb"(?<![\w*-])[\w-]{1,20}\*{4,}[\w-]{1,20}")


class NotSetUp(WorkprintError):
    """Not a 503, which clients would retry for minutes before they showed the message."""

    status = 404


@dataclass(frozen=True)
class Upstream:
    api: Api
    base_url: str = field(repr=False)
    key: str | None = field(repr=False)
    # The admin's choice for the AI panel and agents.
    model: str | None

    @property
    def provider(self) -> str:
        """Its name in a manifest. A local server goes by the API that it speaks."""
        return "google" if urlsplit(self.base_url).hostname == "generativelanguage.googleapis.com" else self.api

    @property
    def credentials(self) -> dict[str, str]:
        if not self.key:
            return {}
        return {"x-api-key": self.key} if self.api == "anthropic" else {"authorization": f"Bearer {self.key}"}

    def without_key(self, error: bytes) -> bytes:
        if self.key and len(self.key) >= SHORTEST_KEY:
            for written in (self.key, self.key.replace("/", "\\/")):
                error = error.replace(written.encode(), b"[key]")
        return _STARRED_KEY.sub(b"[key]", error)


def find_upstream(settings: Settings, api: Api) -> Upstream:
    base_url, key, model = (getattr(settings, f"{api}_{name}") for name in ("base_url", "api_key", "model"))
    prefix = f"WORKPRINT_{api.upper()}"
    if not base_url:
        raise NotSetUp(
            f"The server has no provider for this API. Its admin sets {prefix}_BASE_URL and {prefix}_API_KEY, "
            "and restarts it."
        )
    address = re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?", base_url.rstrip("/"))
    if not address:
        raise NotSetUp(f"The server's {prefix}_BASE_URL must look like https://HOST/v1.")
    if key and not re.fullmatch(r"[!-~]+", key):
        raise NotSetUp(f"The server's {prefix}_API_KEY holds a space or a character that no key has.")
    return Upstream(api, address[0] if address[1] else f"{address[0]}/v1", key, model)


def upstream_problem(settings: Settings) -> str | None:
    """What the admin must do before the gateway can serve anything, or about a provider that is half set."""
    begun = [api for api in APIS if getattr(settings, f"{api}_base_url") or getattr(settings, f"{api}_api_key")]
    try:
        for api in begun:
            find_upstream(settings, api)
    except NotSetUp as problem:
        return str(problem)
    names = "WORKPRINT_OPENAI_BASE_URL and WORKPRINT_OPENAI_API_KEY, or the same two for ANTHROPIC"
    return None if begun else f"Set {names}, where the server runs, and restart it."
