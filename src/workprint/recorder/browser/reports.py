"""The types of the reports that the browser extension sends. The recorder turns them into events."""

from msgspec import Struct


class ExtensionReport(Struct, tag_field="kind", tag=str.lower):
    pass


class Alive(ExtensionReport):
    focused: bool


class Committed(ExtensionReport):
    """A tab shows a new page, as the worker saw it."""

    url: str
    # The address that was asked for, before any redirect by a server.
    asked: str
    # webNavigation's transitionType.
    transition: str
    redirected: bool


class Loaded(ExtensionReport):
    """A page load as the page reported it. It is used only if the service worker did not report it as Committed."""

    url: str


class Moved(ExtensionReport):
    """A page changed its address without loading."""

    url: str


class Copied(ExtensionReport):
    url: str
    text: str


class Prompted(ExtensionReport):
    provider: str
    turn: str
    text: str
    # Found on the page while it was being answered, so it may be known already: a retry, or a reloaded tab.
    found: bool = False


class Answering(ExtensionReport):
    """The whole answer so far."""

    turn: str
    text: str
    busy: bool


class Unreadable(ExtensionReport):
    provider: str


class Drained(ExtensionReport):
    """Every page has handed over what it held."""


class ReportBatch(Struct):
    """A sender repeats its reports until they are acknowledged. They are numbered from `first`."""

    sender: str
    first: int
    reports: list[Alive | Committed | Loaded | Moved | Copied | Prompted | Answering | Unreadable | Drained]
    # Both are unknown for what a page left behind as it closed.
    tab: int = -1
    document: str = ""
