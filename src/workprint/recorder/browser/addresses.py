"""Parses a page's URL, and decides how much of it may be recorded. The query string itself never is."""

import ipaddress
import re
from typing import Self
from urllib.parse import parse_qsl, urlsplit

from msgspec import Struct

# A site and path that show search results, and the query key that holds the words.
SEARCHES = {
    r"(www\.)?google(\.[a-z]{2,3}){1,2}/search": "q",
    r"(www\.|cn\.)?bing\.com/search": "q",
    r"(html\.|lite\.)?duckduckgo\.com(/html|/lite)?": "q",
    r"(search\.brave\.com|kagi\.com|www\.ecosia\.org|stackoverflow\.com|github\.com|pypi\.org)/search": "q",
    r"([a-z]+\.)?search\.yahoo\.com/search": "p",
    r"www\.baidu\.com/s": "wd",
    r"yandex\.[a-z.]+/search": "text",
    r"developer\.mozilla\.org/[^/]+/search": "q",
    r"docs\.python\.org(/.*)?/search\.html": "q",
}
# Pages that a browser loads by itself to fill a new tab, if it ignores the profile's blank one.
_NEW_TAB = re.compile(
    r"ntp\.msn\.(com|cn)/.*|start\.duckduckgo\.com/|(www\.)?(google|bing|duckduckgo)\.[a-z.]+/(_/)?chrome[/_]newtab"
)

_SIGN_IN = r"(o?auth[0-9n]?|authori[sz]e|authenticate|(service)?log[-_]?[io]n|sign[-_]?in|sso|saml2?|idp|mfa|consent)"
_SIGN_IN_HOST = re.compile(rf"({_SIGN_IN}|accounts|appleid)\.[^.]+\..+")
_SIGN_IN_PATH = re.compile(rf"/{_SIGN_IN}(/|\.|$)", re.IGNORECASE)


class Address(Struct):
    scheme: str
    host: str
    port: int | None
    path: str
    query: dict[str, str]

    @classmethod
    def parse(cls, url: str) -> Self | None:
        """None for what is not a web page, such as a local file or a new tab."""
        try:
            parts = urlsplit(url)
            # Some servers keep a session's id after a semicolon.
            path = parts.path.partition(";")[0]
            address = cls(
                parts.scheme, (parts.hostname or "").rstrip("."), parts.port, path, dict(parse_qsl(parts.query))
            )
        except ValueError:
            return None
        on_the_web = address.scheme in ("http", "https") and address.host
        return address if on_the_web and not _NEW_TAB.fullmatch(address.host + path) else None

    @property
    def origin(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}{f':{self.port}' if self.port else ''}/"

    @property
    def url(self) -> str:
        """The URL as it may be recorded. Sign-in and local pages lose their path too, since it can hold a secret."""
        return self.origin if self.hints_at_sign_in or self._is_local else self.origin + self.path.removeprefix("/")

    @property
    def search_words(self) -> str | None:
        page = self.host + self.path.rstrip("/")
        return next((self.query.get(key) for pattern, key in SEARCHES.items() if re.fullmatch(pattern, page)), None)

    @property
    def is_sign_in(self) -> bool:
        """Whether this is a sign-in page: its host has a name such as login.*, or it is an OAuth or SAML request."""
        asks = {"client_id", "redirect_uri"} <= self.query.keys() or "SAMLRequest" in self.query
        return asks or bool(_SIGN_IN_HOST.fullmatch(self.host))

    @property
    def hints_at_sign_in(self) -> bool:
        """Like `is_sign_in`, but also true if only the path suggests it, as with a library's docs under /auth/."""
        return self.is_sign_in or bool(_SIGN_IN_PATH.search(self.path))

    def leads_back_to(self, other: "Address") -> bool:
        return any(value.startswith(other.origin) for value in self.query.values())

    @property
    def _is_local(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host.rpartition(".")[2] == "localhost"
