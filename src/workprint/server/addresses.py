"""Where the server listens, and which names it answers to."""

import ipaddress
import socket
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec import Struct

LOOPBACK = "127.0.0.1"
_LOOPBACK_NAMES = frozenset({LOOPBACK, "localhost", "::1"})
# Each address that means "listen on every interface", and the loopback address at which such a server is reached.
_EVERY_INTERFACE = {"0.0.0.0": LOOPBACK, "::": "::1"}


class Ports(NamedTuple):
    """Every port serves every route. They differ only in which console their front page is."""

    control: int = 4010
    ingestion: int = 4020
    analytics: int = 4030
    reviewer: int = 4173
    admin: int = 4174

    @classmethod
    def single(cls, port: int) -> "Ports":
        return cls(port, port, port, port, port)


class Addresses(Struct, frozen=True, dict=True):
    host: str
    ports: Ports
    public_url: str | None

    def local_url(self, port: int) -> str:
        host = _EVERY_INTERFACE.get(self.host, self.host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def url(self, port: int, host_header: str | None = None) -> str:
        """The URL to give to clients.

        `host_header` is used only if the server listens on every interface and has no public URL.
        """
        if self.public_url:
            return self.public_url.rstrip("/")
        if host_header and self.host in _EVERY_INTERFACE:
            return f"http://{host_header}"
        return self.local_url(port)

    @cached_property
    def _names(self) -> frozenset[str | None]:
        names = {*_LOOPBACK_NAMES, self.host.lower()}
        if self.host in _EVERY_INTERFACE:
            names.add(socket.gethostname().lower())
        if self.public_url:
            names.add(urlsplit(self.public_url).hostname or LOOPBACK)
        return frozenset(names)

    def answers_to(self, host_header: str) -> bool:
        """Whether the Host header is one of this server's names. Refusing others prevents DNS rebinding."""
        try:
            # The slashes make urlsplit read it as a host and port, not as a path.
            name = urlsplit("//" + host_header).hostname or ""
            # An IP address cannot be rebound, and load balancers send one as the Host.
            return name in self._names or (self.host not in _LOOPBACK_NAMES and bool(ipaddress.ip_address(name)))
        except ValueError:
            return False
