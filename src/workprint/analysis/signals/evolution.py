"""Signals about how the code changed from one saved version to the next."""

from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.revisions import added_comments, line_changes
from workprint.analysis.signals.registry import Category, Measurement, mean, positions, ratio

EVOLUTION = Category("Code Evolution", "ide")

# The exact distance costs the product of the two lengths. This much takes a few milliseconds.
MAX_EXACT_DISTANCE_CELLS = 10**8
_REFACTORING_COMMANDS = ("refactor", "rename", "extract")


@EVOLUTION.signal("derived", "share")
def code_edit_distance(facts: SessionFacts) -> Measurement | None:
    """The edit distance from the starter to the final text of the changed files, over the longer of the two.
    In a large file it is estimated from the changed lines, and marked partial."""
    pairs = [(facts.replay.starters.get(path, ""), file.text) for path, file in facts.replay.files.items()]
    known = [(first, final) for first, final in pairs if final is not None]
    distances = [(*edit_distance(*pair), max(map(len, pair))) for pair in known if pair[0] != pair[1]]
    if not distances:
        return Measurement(0) if known and len(known) == len(pairs) else None
    changed, exact, longer = map(sum, zip(*distances, strict=True))
    return Measurement(changed / longer, positions(facts.revisions), partial=exact < len(distances))


@EVOLUTION.signal("derived", "revisions")
def total_code_versions(facts: SessionFacts) -> Measurement | None:
    """Revisions: the saves and snapshots that changed a file, and one more for each file left with unsaved changes.
    An automatic save counts only before a run, or a pause of 30 seconds."""
    return _counted(facts, [revision.position for revision in facts.revisions])


@EVOLUTION.signal("derived", "lines")
def avg_lines_added_per_revision(facts: SessionFacts) -> Measurement | None:
    """The mean number of lines that a revision added. Blank, moved and re-indented lines do not count."""
    return mean([len(revision.added) for revision in facts.revisions], positions(facts.revisions))


@EVOLUTION.signal("derived", "lines")
def avg_lines_removed_per_revision(facts: SessionFacts) -> Measurement | None:
    """The mean number of lines that a revision removed, counted in the same way."""
    return mean([len(revision.removed) for revision in facts.revisions], positions(facts.revisions))


@EVOLUTION.signal("inferred", "refactorings")
def refactor_frequency(facts: SessionFacts) -> Measurement:
    """Uses of the editor's rename, extract and refactor commands, plus revisions that rewrote a function."""
    found = [
        position
        for position in facts.timeline.of("ide.command.executed")
        if any(word in (facts.payload(position).command_id or "").lower() for word in _REFACTORING_COMMANDS)
    ] + [revision.position for revision in facts.revisions if revision.rewritten]
    return Measurement(len(found), found)


@EVOLUTION.signal("derived", "errors")
def compile_error_count(facts: SessionFacts) -> Measurement | None:
    """Errors that the editor reported: each rise in a file's count of errors, added up."""
    rises = [(position, now - before) for position, _, before, now in _diagnostics(facts) if now > before]
    if not facts.timeline.of("ide.diagnostics.changed"):
        return None
    return Measurement(sum(rise for _, rise in rises), (position for position, _ in rises))


@EVOLUTION.signal("derived", "seconds")
def error_fix_time(facts: SessionFacts) -> Measurement | None:
    """The mean time from a file's first error to its having none, and from a failed run to the next that passed."""
    states = [(position, ref, now == 0) for position, ref, _, now in _diagnostics(facts)]
    states += [(run.end_position, "", run.passed) for run in facts.own_runs if run.passed is not None]
    broken_at: dict[str, int] = {}
    fixes = []
    for position, subject, is_error_free in sorted(states):
        if not is_error_free:
            broken_at.setdefault(subject, position)
        elif subject in broken_at:
            fixes.append((broken_at.pop(subject), position))
    return mean(
        [facts.seconds_at(fixed) - facts.seconds_at(broken) for broken, fixed in fixes],
        (at for fix in fixes for at in fix),
    )


@EVOLUTION.signal("derived", "share")
def code_rewrite_ratio(facts: SessionFacts) -> Measurement | None:
    """Of the lines that revisions added, the share that took the place of a removed line."""
    return ratio(
        sum(min(len(revision.added), len(revision.removed)) for revision in facts.revisions),
        sum(len(revision.added) for revision in facts.revisions),
        (revision.position for revision in facts.revisions if revision.added and revision.removed),
    )


@EVOLUTION.signal("derived", "rewrites")
def function_rewrite_count(facts: SessionFacts) -> Measurement | None:
    """Times that a revision replaced at least half of the lines of a function with two lines or more."""
    return _counted(facts, [revision.position for revision in facts.revisions for _ in revision.rewritten])


@EVOLUTION.signal("derived", "comments")
def comment_addition_count(facts: SessionFacts) -> Measurement | None:
    """Lines with a comment that revisions added to source files, less those that the same revision removed."""
    return _counted(facts, list(added_comments(facts.revisions)))


def edit_distance(first: str, second: str) -> tuple[int, bool]:
    """The distance in characters, and whether it is exact."""
    if len(first) * len(second) <= MAX_EXACT_DISTANCE_CELLS:
        return Levenshtein.distance(first, second), True
    return max(sum(map(len, lines)) for lines in line_changes(first, second)), False


def _counted(facts: SessionFacts, found: list[int]) -> Measurement | None:
    """The count, or None if there were edits but their text is unknown, so that no revision could be found."""
    return Measurement(len(found), found) if facts.revisions or not facts.replay.edits else None


def _diagnostics(facts: SessionFacts) -> Iterator[tuple[int, str, int, int]]:
    """Each report of errors: its position, its file, and the count before and after."""
    errors: defaultdict[str, int] = defaultdict(int)
    for position in facts.timeline.of("ide.diagnostics.changed"):
        event = facts.timeline.events[position]
        subject, now = event.artifact_ref or "workspace", event.payload.errors or 0
        yield position, subject, errors[subject], now
        errors[subject] = now
