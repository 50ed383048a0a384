"""Turns the browser's reports into navigation, search and copy events.

It tells pages that the person chose from detours, such as sign-in steps, that they were sent through.
"""

from msgspec import Struct

from workprint.contract.events import Payload
from workprint.recorder.browser.addresses import Address
from workprint.recorder.browser.reports import Committed, Copied
from workprint.recorder.spool import SpoolStream


class _Page(Struct):
    address: Address
    # A step of signing in or consenting, which the person did not choose.
    detour: bool


class Visits:
    def __init__(self, stream: SpoolStream, listed_sites: list[str]) -> None:
        self._stream = stream
        self._tabs: dict[int, _Page] = {}
        self._documents: set[str] = set()
        self._loaded: set[str] = set()
        # Coming back to one of these ends a detour.
        self._chosen_hosts = set(listed_sites)
        self._detours: set[tuple[str, str]] = set()
        # The browser picks the engine behind its address bar (Bing, in Edge), so that is not the person's choice.
        self._engines: set[str] = set()

    def committed(self, tab: int, document: str, report: Committed) -> None:
        """Records a page load once, though both the service worker and the page report it."""
        if document in self._documents:
            return
        self._documents.add(document)
        self._loaded.add(report.url)
        address = Address.parse(report.url)
        if address is None:
            self._tabs.pop(tab, None)
            return
        asked = Address.parse(report.asked) or address
        if report.transition == "generated" and address.search_words:
            self._engines.add(address.host)
        before = self._tabs.get(tab)
        followed = report.transition == "link" and not asked.hints_at_sign_in and not (before and before.detour)
        if followed or (report.transition == "typed" and not asked.is_sign_in):
            self._chosen_hosts.add(asked.host)
        self._show(tab, _Page(address, self._is_detour(address, asked, before, report)))

    def loaded(self, tab: int, document: str, url: str) -> None:
        """Records a load that only the page reported. How it was reached is unknown, so it is treated as a redirect."""
        if document or url not in self._loaded:
            self.committed(tab, document or url, Committed(url, asked=url, transition="", redirected=True))

    def moved(self, tab: int, url: str) -> None:
        address, before = Address.parse(url), self._tabs.get(tab)
        if address is None or (before and _looks_the_same(address, before.address)):
            return
        onward = before is not None and before.detour and before.address.host == address.host
        known = (address.host, address.path) in self._detours
        self._show(
            tab, _Page(address, address.is_sign_in or ((onward or known) and address.host not in self._chosen_hosts))
        )

    def copied(self, report: Copied) -> None:
        address = Address.parse(report.url)
        # One unbroken word may be a password, a key or a link, and is too little to trace code by.
        if address and len(report.text.split(maxsplit=1)) > 1 and (address.host, address.path) not in self._detours:
            copy = Payload(selected_text=report.text, url=address.url, domain=address.host)
            self._stream.emit("browser.clipboard.copy", copy)

    def _is_detour(self, address: Address, asked: Address, before: _Page | None, report: Committed) -> bool:
        if address.is_sign_in or address.host in self._chosen_hosts:
            return address.is_sign_in
        if (address.host, address.path) in self._detours:
            return True
        if report.redirected and (address.hints_at_sign_in or asked.hints_at_sign_in or address.leads_back_to(asked)):
            return True
        carried_on = report.transition == "form_submit" or report.redirected or address.hints_at_sign_in
        return before is not None and before.detour and carried_on and report.transition not in ("typed", "generated")

    def _show(self, tab: int, page: _Page) -> None:
        self._tabs[tab] = page
        address = page.address
        if page.detour:
            self._detours.add((address.host, address.path))
        else:
            self._chosen_hosts.add(address.host)
            self._detours.discard((address.host, address.path))
        url = address.origin if page.detour else address.url
        redirect = page.detour or address.host in self._engines
        self._stream.emit("browser.navigation", Payload(url=url, domain=address.host, redirect=redirect))
        if words := address.search_words:
            self._stream.emit("browser.search", Payload(query=words, domain=address.host))


def _looks_the_same(one: Address, other: Address) -> bool:
    return (one.origin, one.path, one.search_words) == (other.origin, other.path, other.search_words)
