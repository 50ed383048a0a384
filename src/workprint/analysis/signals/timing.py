"""Signals about when things happened and where the time went. Every time leaves out sleep."""

from itertools import pairwise

from workprint.analysis.facts import SessionFacts
from workprint.analysis.signals.registry import Category, Measurement, count_of_runs, mean, positions, ratio

TIMING = Category("Temporal Workflow", "desktop", "ide", "browser", "ai", "system")


@TIMING.signal("direct", "seconds")
def session_duration(facts: SessionFacts) -> Measurement:
    """The time from the first event to the last, without sleep."""
    return Measurement(facts.timeline.duration_ms / 1000, [0, len(facts.timeline.events) - 1])


@TIMING.signal("derived", "seconds", "ide")
def time_to_first_code(facts: SessionFacts) -> Measurement | None:
    """The time from the start to the first edit that put text in."""
    first = next(facts.replay.edits.inserting(), None)
    return None if first is None else Measurement(facts.seconds_at(first), [first])


@TIMING.signal("controlled-only", "seconds", "ai", "ide", "browser")
def time_to_first_ai_prompt(facts: SessionFacts) -> Measurement | None:
    """The time from the start to the first prompt."""
    turns = facts.conversation.turns
    return Measurement(facts.seconds_at(turns[0].position), [turns[0].position]) if turns else None


@TIMING.signal("controlled-only", "share", "ai", "ide", "browser")
def ai_usage_early_ratio(facts: SessionFacts) -> Measurement | None:
    """The share of prompts sent in the first quarter of the session."""
    return _prompts_between(facts, 0, 0.25)


@TIMING.signal("controlled-only", "share", "ai", "ide", "browser")
def ai_usage_late_ratio(facts: SessionFacts) -> Measurement | None:
    """The share of prompts sent in the last quarter of the session."""
    return _prompts_between(facts, 0.75, 1)


@TIMING.signal("derived", "cycles", "ide")
def iteration_cycle_count(facts: SessionFacts) -> Measurement | None:
    """Times the candidate edited and then ran the code. Running it again unchanged is no new cycle."""
    return count_of_runs(facts, [run for _, run in facts.runs_after_edits])


@TIMING.signal("derived", "seconds", "ide")
def avg_cycle_duration(facts: SessionFacts) -> Measurement | None:
    """The mean time from a cycle's first edit to the start of its run."""
    durations = [facts.seconds_at(run.position) - facts.seconds_at(edit) for edit, run in facts.runs_after_edits]
    return mean(durations, (run.position for _, run in facts.runs_after_edits))


@TIMING.signal("direct", "switches", "desktop", "ide", "browser")
def focus_switch_count(facts: SessionFacts) -> Measurement | None:
    """Changes of the application in front. Partial where only the editor and the browser reported their own focus."""
    switches = [period for before, period in pairwise(facts.focus) if period.app != before.app]
    return Measurement(len(switches), positions(switches), _lacks_system_focus(facts)) if facts.focus else None


@TIMING.signal("derived", "ratio", "desktop", "ide", "browser")
def browser_to_editor_ratio(facts: SessionFacts) -> Measurement | None:
    """Time with a browser in front, divided by time with the editor in front. Partial in the same case."""
    browser = [period for period in facts.focus if period.category == "browser"]
    editor = sum(period.seconds for period in facts.focus if period.category == "editor")
    if not editor or (_lacks_system_focus(facts) and "browser.focus.changed" not in facts.timeline.by_type):
        return None
    return Measurement(
        sum(period.seconds for period in browser) / editor, positions(browser), _lacks_system_focus(facts)
    )


@TIMING.signal("derived", "share", "desktop")
def idle_ratio(facts: SessionFacts) -> Measurement | None:
    """The share of the session that the system reported as idle. Null where it reports neither focus nor idleness."""
    if _lacks_system_focus(facts) and "os.idle" not in facts.timeline.by_type:
        return None
    return ratio(facts.idle_seconds, facts.timeline.duration_ms / 1000, facts.timeline.of("os.idle"))


def _lacks_system_focus(facts: SessionFacts) -> bool:
    return "os.focus.changed" not in facts.timeline.by_type


def _prompts_between(facts: SessionFacts, start: float, end: float) -> Measurement | None:
    turns, duration = facts.conversation.turns, facts.timeline.duration_ms
    within = [at for at in positions(turns) if start * duration <= facts.timeline.ms[at] <= end * duration]
    return ratio(len(within), len(turns), within) if duration else None
