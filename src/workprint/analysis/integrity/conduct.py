"""Flags about what happened in the session. Each states a fact for a person to weigh."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from itertools import chain

from workprint.analysis.integrity.registry import Fact, Flags
from workprint.analysis.integrity.sites import unlisted_sites
from workprint.analysis.origins.tokens import squeeze
from workprint.analysis.replay.model import Intake
from workprint.analysis.timeline import WITHHELD
from workprint.analysis.wording import counted, lasting, listed, times
from workprint.analysis.work import Work
from workprint.analysis.work.desk import Focus
from workprint.analysis.work.turns import PROMPT_TYPES, RESPONSE_TYPES
from workprint.languages.registry import is_source

CONDUCT = Flags()

# Shorter than this, a window was only passed through on the way to another.
GLANCE_SECONDS = 5
# Long enough to look something up and read it.
ELSEWHERE_SECONDS = 60
# About ten lines of code, not counting blanks: more than a snippet or an error message.
BULK_CHARS = 300
# Pieces of a line or two are snippets however many there are.
SNIPPET_CHARS = 80
# A file is new, and not a copy of something in the workspace, when this share of it is.
NEARLY_ALL = 0.8
# How long an answer that could not be read may plausibly be copied from.
UNREAD_ANSWER_MS = 900_000
# Leaving this often, and at this rate, is a pattern and not an interruption.
MANY_DEPARTURES = 30
DEPARTURES_A_MINUTE = 0.5
# Thinking and reading are idle too, so both the share and the length must be large.
IDLE_SHARE = 0.5
IDLE_SECONDS = 600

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
def unmanaged_browser_detected(work: Work) -> Fact | None:
    """The manifest requires the managed browser, and another one was in front for a minute or more in all, between the
    first edit and the last. The controller's and the editor's own pages do not count."""
    if "browser" not in work.context.required_streams:
        return None
    if reports := work.timeline.of("system.browser.unmanaged"):
        return Fact("A recorder reported a browser other than the managed one.", work.evidence(reports))
    edited = work.replay.edits.ms
    spells = [
        spell
        for spell in _stays(work)
        if spell.category == "browser" and spell.managed is False and edited and edited[0] <= spell.ms <= edited[-1]
    ]
    return _in_front(work, spells, "A browser that is not recorded", ELSEWHERE_SECONDS)


@CONDUCT.flag("review")
def unsupported_ai_provider(work: Work) -> Fact | None:
    """The editor or the browser talked to an AI provider that the manifest does not list. Whatever the gateway served
    was allowed."""
    if work.context.allowed_ai_providers is None:
        return None
    allowed = {provider.strip().lower() for provider in work.context.allowed_ai_providers} | {
        "",
        "unknown",
        "workprint",
    }
    served = {work.payload(at).prompt_id for at in work.timeline.of("ai.prompt", "ai.response")} - {None}
    used = defaultdict(list)
    for position in work.timeline.of(*PROMPT_TYPES[1:], *RESPONSE_TYPES[1:]):
        payload = work.payload(position)
        if (provider := (payload.provider or "").strip().lower()) not in allowed and payload.prompt_id not in served:
            used[provider].append(position)
    if not used:
        return None
    return Fact(
        f"An AI that the manifest does not list was used: {listed(used)}.", work.evidence(chain(*used.values()))
    )


@CONDUCT.flag("review")
def unsupported_site_visited(work: Work) -> Fact | None:
    """The managed browser opened a site that is not in the manifest, nor a subdomain of one that is. Redirects,
    sign-in and consent pages, this machine and this server are no offence."""
    sites = unlisted_sites(work)
    if not sites:
        return None
    return Fact(
        f"The browser opened {counted(len(sites), 'site')} that the manifest does not list: {listed(sites)}.",
        work.evidence(visits[0] for visits in sites.values()),
    )


@CONDUCT.flag("review")
def unmanaged_tool_detected(work: Work) -> Fact | None:
    """An AI application that is not recorded, such as a desktop chat app, was in front for 15 seconds or more in all;
    or a recorder reported such a tool."""
    if reports := work.timeline.of("system.unmanaged_tool.detected"):
        return Fact("A recorder reported a tool that it cannot record.", work.evidence(reports))
    spells = [spell for spell in _stays(work) if not spell.managed and _AI_APPS.fullmatch(spell.app_name)]
    return _in_front(work, spells, "An AI application that is not recorded", 3 * GLANCE_SECONDS)


@CONDUCT.flag("review")
def suspicious_bulk_paste(work: Work) -> Fact | None:
    """300 or more non-blank characters came into source files from nowhere that was recorded, in pastes or new files of
    80 or more. Text from a recorded AI, a recorded page, the task or the workspace is no offence. Nor is a file that a
    command in the editor's terminal wrote, or a paste within 15 minutes of a browser answer that the recorder failed to
    read, or of an event that could not be delivered. Nor is anything after a reply that the gateway failed to read."""
    unread = sorted([*work.unread_answers, *(work.timeline.ms[at] for at in work.timeline.of(WITHHELD))])
    arrivals = [
        (paste.position, paste.path, paste.unseen) for paste in work.replay.pastes if not _follows(unread, paste.ms)
    ]
    arrivals += [
        (intake.position, intake.path, len(squeeze(work.payload(intake.position).text or "")))
        for intake in work.intakes
        if _is_copied_in(work, intake)
    ]
    excused_from = _first_unread_reply_ms(work)
    bulk = [
        (chars, position, path)
        for position, path, chars in arrivals
        if chars >= SNIPPET_CHARS and is_source(path) and work.timeline.ms[position] < excused_from
    ]
    unseen = sum(chars for chars, _, _ in bulk)
    if unseen < BULK_CHARS:
        return None
    paths = listed(sorted({path for *_, path in bulk}))
    return Fact(
        f"{unseen:,} characters came into {paths} from a source that was not recorded.",
        work.evidence(position for _, position, _ in sorted(bulk, reverse=True)),
    )


@CONDUCT.flag("review")
def excessive_focus_switching(work: Work) -> Fact | None:
    """The candidate left for an application other than an editor, a terminal or the managed browser 30 times or more,
    and on average at least once in two minutes. Moving among those three, or to an assistive tool, is never counted."""
    departures = [
        spell
        for spell in work.focus
        if spell.app_name and not spell.managed and spell.category == "other"
        if not _ASSISTIVE.search(spell.app_name)
    ]
    if len(departures) < max(MANY_DEPARTURES, DEPARTURES_A_MINUTE * work.timeline.duration_ms / 60_000):
        return None
    apps = listed(sorted({spell.app_name for spell in departures}))
    return Fact(
        f"The candidate left the recorded tools {times(len(departures))}, for {apps}.",
        work.evidence(spell.position for spell in departures),
    )


@CONDUCT.flag("review")
def excessive_idle_time(work: Work) -> Fact | None:
    """The machine was awake and untouched for half of the session or more, and for at least 10 minutes."""
    duration = work.timeline.duration_ms / 1000
    if work.idle_seconds < max(IDLE_SECONDS, IDLE_SHARE * duration):
        return None
    return Fact(
        f"The machine was untouched for {lasting(work.idle_seconds)} of {lasting(duration)}.",
        work.evidence(work.timeline.of("os.idle")),
    )


def _follows(unread: list[float], ms: float) -> bool:
    before = bisect_right(unread, ms)
    return before > 0 and ms - unread[before - 1] <= UNREAD_ANSWER_MS


def _first_unread_reply_ms(work: Work) -> float:
    """When it began to reach the candidate. Its event is stamped at its end."""
    unread = work.timeline.of("ai.capture_partial")
    return min([work.timeline.ms[at] - (work.payload(at).streamed_ms or 0) for at in unread], default=math.inf)


def _is_copied_in(work: Work, intake: Intake) -> bool:
    """A whole file from outside, as a file manager or an unrecorded agent would leave it."""
    event = work.timeline.events[intake.position]
    is_whole = event.event_type == "ide.file.created" and intake.chars >= NEARLY_ALL * len(event.payload.text or "")
    unseen = intake.origin == "external" and intake.source is None
    return is_whole and unseen and not any(work.terminal.running_at(intake.position))


def _stays(work: Work) -> list[Focus]:
    return [spell for spell in work.focus if spell.seconds >= GLANCE_SECONDS]


def _in_front(work: Work, spells: list[Focus], what: str, least_seconds: float) -> Fact | None:
    seconds = sum(spell.seconds for spell in spells)
    if seconds < least_seconds:
        return None
    apps = listed(sorted({spell.app_name or "unnamed" for spell in spells}))
    return Fact(f"{what} ({apps}) was in front for {lasting(seconds)}.", work.evidence(s.position for s in spells))
