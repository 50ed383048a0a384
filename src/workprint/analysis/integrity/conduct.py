"""Flags about what happened in the session. Each states a fact for a person to weigh."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from itertools import chain

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.focus import FocusPeriod
from workprint.analysis.facts.turns import PROMPT_TYPES, RESPONSE_TYPES
from workprint.analysis.integrity.registry import FlagRegistry, RaisedFlag
from workprint.analysis.integrity.sites import unlisted_sites
from workprint.analysis.origins.tokens import without_whitespace
from workprint.analysis.replay.model import TakenText
from workprint.analysis.timeline import WITHHELD
from workprint.analysis.wording import counted, duration_text, listed, times
from workprint.languages.registry import is_source

CONDUCT = FlagRegistry()

# Shorter than this, a window was only passed through on the way to another.
MIN_FOCUS_SECONDS = 5
# Long enough to look something up and read it.
MIN_OTHER_BROWSER_SECONDS = 60
# About ten lines of code, not counting blanks: more than a snippet or an error message.
MIN_BULK_CHARS = 300
# A paste shorter than this, a line or two, is not counted towards the bulk-paste flag however many there are.
MIN_COUNTED_PASTE_CHARS = 80
# A created file counts as brought in from outside if this share of its text matches nothing in the record.
MIN_NEW_FILE_SHARE = 0.8
# For this long after an AI's answer that the recorder could not read, pastes may be from it and are not flagged.
UNREAD_ANSWER_MS = 900_000
# Switching to other applications is flagged only if it reaches both this count and this rate.
MIN_DEPARTURES = 30
MIN_DEPARTURES_PER_MINUTE = 0.5
# Thinking and reading also look idle, so the flag needs both a large share of the session and a long time.
MIN_IDLE_SHARE = 0.5
MIN_IDLE_SECONDS = 600

_AI_APPS = re.compile(
    r"(chatgpt|claude|codex|copilot|gemini|perplexity|deepseek|cursor|windsurf|kiro|trae|ollama|lm[ -]?studio|cluely"
    r"|interview ?coder)([ -]desktop)?(\.exe|\.app)?",
    re.IGNORECASE,
)
# Dictation, screen readers, magnifiers and input methods take the focus as a matter of course.
_ASSISTIVE = re.compile(
    r"dragon|natspeak|talon|dictat|voice|speech|nvda|jaws|jfw|narrator|orca|magnif|zoomtext|osk|ibus|fcitx|textinput",
    re.IGNORECASE,
)


@CONDUCT.flag("review")
def unmanaged_browser_detected(facts: SessionFacts) -> RaisedFlag | None:
    """The manifest requires the managed browser, and another one was in front for a minute or more in all, between the
    first edit and the last. The controller's and the editor's own pages do not count."""
    if "browser" not in facts.context.required_streams:
        return None
    if reports := facts.timeline.of("system.browser.unmanaged"):
        return RaisedFlag("A recorder reported a browser other than the managed one.", facts.evidence(reports))
    edited = facts.replay.edits.ms
    periods = [
        period
        for period in _sustained_focus(facts)
        if period.category == "browser" and period.managed is False and edited and edited[0] <= period.ms <= edited[-1]
    ]
    return _flag_if_focused(facts, periods, "A browser that is not recorded", MIN_OTHER_BROWSER_SECONDS)


@CONDUCT.flag("review")
def unsupported_ai_provider(facts: SessionFacts) -> RaisedFlag | None:
    """The editor or the browser talked to an AI provider that the manifest does not list. Whatever the gateway served
    was allowed."""
    if facts.context.allowed_ai_providers is None:
        return None
    allowed = {provider.strip().lower() for provider in facts.context.allowed_ai_providers} | {
        "",
        "unknown",
        "workprint",
    }
    served = {facts.payload(at).prompt_id for at in facts.timeline.of("ai.prompt", "ai.response")} - {None}
    used = defaultdict(list)
    for position in facts.timeline.of(*PROMPT_TYPES[1:], *RESPONSE_TYPES[1:]):
        payload = facts.payload(position)
        if (provider := (payload.provider or "").strip().lower()) not in allowed and payload.prompt_id not in served:
            used[provider].append(position)
    if not used:
        return None
    return RaisedFlag(
        f"An AI that the manifest does not list was used: {listed(used)}.", facts.evidence(chain(*used.values()))
    )


@CONDUCT.flag("review")
def unsupported_site_visited(facts: SessionFacts) -> RaisedFlag | None:
    """The managed browser opened a site that is not in the manifest, nor a subdomain of one that is.

    Redirects, sign-in and consent pages, this machine and this server do not count.
    """
    sites = unlisted_sites(facts)
    if not sites:
        return None
    return RaisedFlag(
        f"The browser opened {counted(len(sites), 'site')} that the manifest does not list: {listed(sites)}.",
        facts.evidence(visits[0] for visits in sites.values()),
    )


@CONDUCT.flag("review")
def unmanaged_tool_detected(facts: SessionFacts) -> RaisedFlag | None:
    """An AI application that is not recorded, such as a desktop chat app, was in front for 15 seconds or more in all;
    or a recorder reported such a tool."""
    if reports := facts.timeline.of("system.unmanaged_tool.detected"):
        return RaisedFlag("A recorder reported a tool that it cannot record.", facts.evidence(reports))
    periods = [
        period for period in _sustained_focus(facts) if not period.managed and _AI_APPS.fullmatch(period.app_name)
    ]
    return _flag_if_focused(facts, periods, "An AI application that is not recorded", 3 * MIN_FOCUS_SECONDS)


@CONDUCT.flag("review")
def suspicious_bulk_paste(facts: SessionFacts) -> RaisedFlag | None:
    """300 or more non-blank characters came into source files from an unrecorded source, in pastes or new files of 80
    or more.

    These are not counted: text from a recorded AI, a recorded page, the task or the workspace; a file that a command in
    the editor's terminal wrote; a paste within 15 minutes after a browser answer that the recorder failed to read, or
    after an event that could not be delivered; and anything after a reply that the gateway failed to read.
    """
    unread = sorted([*facts.unread_answers, *(facts.timeline.ms[at] for at in facts.timeline.of(WITHHELD))])
    arrivals = [
        (paste.position, paste.path, paste.unseen) for paste in facts.replay.pastes if not _follows(unread, paste.ms)
    ]
    arrivals += [
        (taken_text.position, taken_text.path, len(without_whitespace(facts.payload(taken_text.position).text or "")))
        for taken_text in facts.taken_texts
        if _is_copied_in(facts, taken_text)
    ]
    excused_from = _first_unread_reply_ms(facts)
    bulk = [
        (chars, position, path)
        for position, path, chars in arrivals
        if chars >= MIN_COUNTED_PASTE_CHARS and is_source(path) and facts.timeline.ms[position] < excused_from
    ]
    unseen = sum(chars for chars, _, _ in bulk)
    if unseen < MIN_BULK_CHARS:
        return None
    paths = listed(sorted({path for *_, path in bulk}))
    return RaisedFlag(
        f"{unseen:,} characters came into {paths} from a source that was not recorded.",
        facts.evidence(position for _, position, _ in sorted(bulk, reverse=True)),
    )


@CONDUCT.flag("review")
def excessive_focus_switching(facts: SessionFacts) -> RaisedFlag | None:
    """The candidate left for an application other than an editor, a terminal or the managed browser 30 times or more,
    and on average at least once in two minutes. Moving among those three, or to an assistive tool, is never counted."""
    departures = [
        period
        for period in facts.focus
        if period.app_name and not period.managed and period.category == "other"
        if not _ASSISTIVE.search(period.app_name)
    ]
    if len(departures) < max(MIN_DEPARTURES, MIN_DEPARTURES_PER_MINUTE * facts.timeline.duration_ms / 60_000):
        return None
    apps = listed(sorted({period.app_name for period in departures}))
    return RaisedFlag(
        f"The candidate left the recorded tools {times(len(departures))}, for {apps}.",
        facts.evidence(period.position for period in departures),
    )


@CONDUCT.flag("review")
def excessive_idle_time(facts: SessionFacts) -> RaisedFlag | None:
    """The machine was awake and untouched for half of the session or more, and for at least 10 minutes."""
    duration = facts.timeline.duration_ms / 1000
    if facts.idle_seconds < max(MIN_IDLE_SECONDS, MIN_IDLE_SHARE * duration):
        return None
    return RaisedFlag(
        f"The machine was untouched for {duration_text(facts.idle_seconds)} of {duration_text(duration)}.",
        facts.evidence(facts.timeline.of("os.idle")),
    )


def _follows(unread: list[float], ms: float) -> bool:
    before = bisect_right(unread, ms)
    return before > 0 and ms - unread[before - 1] <= UNREAD_ANSWER_MS


def _first_unread_reply_ms(facts: SessionFacts) -> float:
    """When the first reply that the gateway could not read began to stream. Its event is dated at its end."""
    unread = facts.timeline.of("ai.capture_partial")
    return min([facts.timeline.ms[at] - (facts.payload(at).streamed_ms or 0) for at in unread], default=math.inf)


def _is_copied_in(facts: SessionFacts, taken_text: TakenText) -> bool:
    """Whether a whole file appeared from an unknown source, as when copied in or written by an unrecorded agent."""
    event = facts.timeline.events[taken_text.position]
    is_whole = event.event_type == "ide.file.created" and taken_text.chars >= MIN_NEW_FILE_SHARE * len(
        event.payload.text or ""
    )
    unseen = taken_text.origin == "external" and taken_text.source_position is None
    return is_whole and unseen and not any(facts.terminal.running_at(taken_text.position))


def _sustained_focus(facts: SessionFacts) -> list[FocusPeriod]:
    return [period for period in facts.focus if period.seconds >= MIN_FOCUS_SECONDS]


def _flag_if_focused(
    facts: SessionFacts, periods: list[FocusPeriod], what: str, min_seconds: float
) -> RaisedFlag | None:
    seconds = sum(period.seconds for period in periods)
    if seconds < min_seconds:
        return None
    apps = listed(sorted({period.app_name or "unnamed" for period in periods}))
    return RaisedFlag(
        f"{what} ({apps}) was in front for {duration_text(seconds)}.",
        facts.evidence(period.position for period in periods),
    )
