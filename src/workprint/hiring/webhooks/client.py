"""Sends webhook requests. The URL comes from a user, so private addresses are refused unless they are allowed."""

import asyncio
import ipaddress
import socket
from urllib.parse import urlsplit

from workprint.contract.errors import BadInput, Forbidden, WorkprintError

# For the whole exchange, so that a receiver which answers a byte at a time cannot hold up other messages.
TIMEOUT_SECONDS = 15

# IPv6 ranges that carry an IPv4 address in their last 32 bits: mapped, compatible, and NAT64.
_IPV4_EMBEDDING_NETWORKS = [ipaddress.IPv6Network(each) for each in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]


class NotDelivered(WorkprintError):
    pass


def is_public(address: str) -> bool:
    found = ipaddress.ip_address(address)
    if isinstance(found, ipaddress.IPv6Address):
        if any(found in carrier for carrier in _IPV4_EMBEDDING_NETWORKS):
            found = ipaddress.IPv4Address(int(found) & 0xFFFFFFFF)
        elif found.is_site_local or found.is_reserved:
            return False
        else:
            found = found.sixtofour or found
    return found.is_global and not found.is_multicast


def addresses_of(url: str, *, allow_private: bool) -> list[str]:
    """Resolves the URL's host to IP addresses, and raises if any of them may not be called."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or not url.isprintable():
            raise ValueError("it must start with https:// and a host")
        found = socket.getaddrinfo(parts.hostname, parts.port, type=socket.SOCK_STREAM)
    except (ValueError, OSError) as error:
        raise BadInput(f"The webhook's URL cannot be used: {error}.") from None
    addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
    if not allow_private and not all(map(is_public, addresses)):
        raise Forbidden(f"{parts.hostname} is a private address. If you mean that, allow private addresses for it.")
    if not allow_private and parts.scheme == "http":
        raise BadInput("Results would cross the internet unencrypted. Use an https:// address.")
    return addresses


def post(url: str, body: bytes, headers: dict[str, str], *, allow_private: bool) -> None:
    addresses = addresses_of(url, allow_private=allow_private)
    try:
        status = asyncio.run(asyncio.wait_for(_post(url, addresses, body, headers), TIMEOUT_SECONDS))
    except TimeoutError:
        raise NotDelivered(f"The receiver did not answer within {TIMEOUT_SECONDS} s.") from None
    if not 200 <= status < 300:
        raise NotDelivered(f"The receiver answered {status}." + " Redirects are not followed." * (status // 100 == 3))


async def _post(url: str, addresses: list[str], body: bytes, headers: dict[str, str]) -> int:
    """Connects to an address that was checked, since a second look-up of the name could give another."""
    import httpx

    named = httpx.URL(url)
    headers = {**headers, "Host": named.netloc.decode()}
    tls = {"sni_hostname": named.raw_host.decode()}
    timeout = httpx.Timeout(TIMEOUT_SECONDS, connect=TIMEOUT_SECONDS / 3)
    # Giving the transport keeps proxies in the environment out, while SSL_CERT_FILE still counts.
    async with httpx.AsyncClient(transport=httpx.AsyncHTTPTransport(), timeout=timeout) as client:
        for address in addresses:
            pinned = named.copy_with(host=address)
            try:
                async with client.stream("POST", pinned, content=body, headers=headers, extensions=tls) as answer:
                    return answer.status_code
            except httpx.HTTPError as error:
                cause = str(error) or type(error).__name__
                if not isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                    break
    raise NotDelivered(f"The receiver could not be reached ({cause}).")
