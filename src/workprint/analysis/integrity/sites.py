"""Which of the pages that the managed browser opened lie outside the manifest."""

import ipaddress
import re
from collections import defaultdict
from contextlib import suppress
from urllib.parse import urlsplit

from workprint.analysis.facts import SessionFacts
from workprint.contract.events import Payload

# Pages that signing in to an allowed site, or getting past its consent screen, passes through.
_SIGN_IN = re.compile(
    r"""
    (accounts|consent|gds|myaccount)\.(google|youtube)\.(com|com?\.[a-z]{2}|[a-z]{2})/ | www\.google\.[a-z.]{2,6}/sorry
    | (auth0?|login)\.openai\.com/ | login\.(microsoftonline|microsoft|live)\.com/ | account\.live\.com/
    | (appleid|idmsa|account)\.apple\.com/ | challenges\.cloudflare\.com/ | stackauth\.com/
    | github\.com/(login|sessions?)(/|$)
    """,
    re.VERBOSE,
)


def unlisted_sites(facts: SessionFacts) -> dict[str, list[int]]:
    """Each host outside the manifest, with the positions of the visits to it."""
    context = facts.context
    if context.allowed_sites is None:
        return {}
    allowed = {_address(site.removeprefix("*."))[0] for site in context.allowed_sites}
    own = {_address(host)[0] for host in context.own_hosts}
    visits = defaultdict(list)
    for position in facts.timeline.of("browser.navigation", "browser.search"):
        payload = facts.payload(position)
        host, path = _visited(payload)
        excused = not host or payload.redirect or host in own or _is_loopback(host) or _SIGN_IN.match(f"{host}/{path}")
        if not excused and not _is_within(host, allowed):
            visits[host].append(position)
    return dict(visits)


def _visited(payload: Payload) -> tuple[str, str]:
    if payload.url and not payload.url.lower().startswith(("http://", "https://")) and ":" in payload.url:
        # The browser's own pages, such as a new tab.
        return "", ""
    host, path = _address(payload.url or "")
    return (host, path) if host else _address(payload.domain or "")


def _address(text: str) -> tuple[str, str]:
    """The host, in one spelling, and the path without its first slash."""
    with suppress(ValueError):
        parts = urlsplit(text.strip() if "://" in text else f"//{text.strip()}")
        return (parts.hostname or "").rstrip(".").encode("idna").decode(), parts.path[1:]
    return "", ""


def _is_within(host: str, sites: set[str]) -> bool:
    """A site covers its subdomains. `www.` is optional, but `www.google.com` does not cover `mail.google.com`."""
    labels = host.split(".")[-20:]
    return f"www.{host}" in sites or any(".".join(labels[start:]) in sites for start in range(len(labels)))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return host == "localhost" or host.endswith(".localhost")
