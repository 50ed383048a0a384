"""When things happened, and where the time went. Every time leaves out sleep."""

from itertools import pairwise

from workprint.analysis.signals.registry import Category, Reading, count_of_runs, mean, positions, ratio
from workprint.analysis.work import Work

TIMING = Category("Temporal Workflow", "desktop", "ide", "browser", "ai", "system")


@TIMING.signal("direct", "seconds")
def session_duration(work: Work) -> Reading:
    """The time from the first event to the last, without sleep."""
    return Reading(work.timeline.duration_ms / 1000, [0, len(work.timeline.events) - 1])


@TIMING.signal("derived", "seconds", "ide")
def time_to_first_code(work: Work) -> Reading | None:
    """The time from the start to the first edit that put text in."""
    first = next(work.replay.edits.inserting(), None)
    return None if first is None else Reading(work.seconds_at(first), [first])


@TIMING.signal("controlled-only", "seconds", "ai", "ide", "browser")
def time_to_first_ai_prompt(work: Work) -> Reading | None:
    """The time from the start to the first prompt."""
    turns = work.conversation.turns
    return Reading(work.seconds_at(turns[0].position), [turns[0].position]) if turns else None


@TIMING.signal("controlled-only", "share", "ai", "ide", "browser")
def ai_usage_early_ratio(work: Work) -> Reading | None:
    """The share of prompts sent in the first quarter of the session."""
    return _prompts_between(work, 0, 0.25)


@TIMING.signal("controlled-only", "share", "ai", "ide", "browser")
def ai_usage_late_ratio(work: Work) -> Reading | None:
    """The share of prompts sent in the last quarter of the session."""
    return _prompts_between(work, 0.75, 1)


@TIMING.signal("derived", "cycles", "ide")
def iteration_cycle_count(work: Work) -> Reading | None:
    """Times the candidate edited and then ran the code. Running it again unchanged is no new cycle."""
    return count_of_runs(work, [run for _, run in work.cycles])


@TIMING.signal("derived", "seconds", "ide")
def avg_cycle_duration(work: Work) -> Reading | None:
    """The mean time from a cycle's first edit to the start of its run."""
    durations = [work.seconds_at(run.position) - work.seconds_at(edit) for edit, run in work.cycles]
    return mean(durations, (run.position for _, run in work.cycles))


@TIMING.signal("direct", "switches", "desktop", "ide", "browser")
def focus_switch_count(work: Work) -> Reading | None:
    """Changes of the application in front. Partial where only the editor and the browser reported their own focus."""
    switches = [spell for before, spell in pairwise(work.focus) if spell.app != before.app]
    return Reading(len(switches), positions(switches), _stands_in(work)) if work.focus else None


@TIMING.signal("derived", "ratio", "desktop", "ide", "browser")
def browser_to_editor_ratio(work: Work) -> Reading | None:
    """Time with a browser in front, divided by time with the editor in front. Partial in the same case."""
    browser = [spell for spell in work.focus if spell.category == "browser"]
    editor = sum(spell.seconds for spell in work.focus if spell.category == "editor")
    if not editor or (_stands_in(work) and "browser.focus.changed" not in work.timeline.by_type):
        return None
    return Reading(sum(spell.seconds for spell in browser) / editor, positions(browser), _stands_in(work))


@TIMING.signal("derived", "share", "desktop")
def idle_ratio(work: Work) -> Reading | None:
    """The share of the session that the system reported as idle. Null where it reports neither focus nor idleness."""
    if _stands_in(work) and "os.idle" not in work.timeline.by_type:
        return None
    return ratio(work.idle_seconds, work.timeline.duration_ms / 1000, work.timeline.of("os.idle"))


def _stands_in(work: Work) -> bool:
    return "os.focus.changed" not in work.timeline.by_type


def _prompts_between(work: Work, start: float, end: float) -> Reading | None:
    turns, duration = work.conversation.turns, work.timeline.duration_ms
    within = [at for at in positions(turns) if start * duration <= work.timeline.ms[at] <= end * duration]
    return ratio(len(within), len(turns), within) if duration else None
