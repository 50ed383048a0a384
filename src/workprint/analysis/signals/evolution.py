"""How the code changed from version to version."""

from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz.distance import Levenshtein

from workprint.analysis.signals.registry import Category, Reading, mean, positions, ratio
from workprint.analysis.work import Work
from workprint.analysis.work.revisions import added_comments, line_changes

EVOLUTION = Category("Code Evolution", "ide")

# The exact distance costs the product of the two lengths. This much takes a few milliseconds.
EXACT_DISTANCE_CELLS = 10**8
_REFACTORING_COMMANDS = ("refactor", "rename", "extract")


@EVOLUTION.signal("derived", "share")
def code_edit_distance(work: Work) -> Reading | None:
    """The edit distance from the starter to the final text of the changed files, over the longer of the two.
    In a large file it is estimated from the changed lines, and marked partial."""
    pairs = [(work.replay.starters.get(path, ""), file.text) for path, file in work.replay.files.items()]
    known = [(first, final) for first, final in pairs if final is not None]
    distances = [(*edit_distance(*pair), max(map(len, pair))) for pair in known if pair[0] != pair[1]]
    if not distances:
        return Reading(0) if known and len(known) == len(pairs) else None
    changed, exact, longer = map(sum, zip(*distances, strict=True))
    return Reading(changed / longer, positions(work.revisions), partial=exact < len(distances))


@EVOLUTION.signal("derived", "revisions")
def total_code_versions(work: Work) -> Reading | None:
    """Revisions: the saves and snapshots that changed a file, and one more for each file left with unsaved changes."""
    return _counted(work, [revision.position for revision in work.revisions])


@EVOLUTION.signal("derived", "lines")
def avg_lines_added_per_revision(work: Work) -> Reading | None:
    """The mean number of lines that a revision added. Blank, moved and re-indented lines do not count."""
    return mean([len(revision.added) for revision in work.revisions], positions(work.revisions))


@EVOLUTION.signal("derived", "lines")
def avg_lines_removed_per_revision(work: Work) -> Reading | None:
    """The mean number of lines that a revision removed, counted in the same way."""
    return mean([len(revision.removed) for revision in work.revisions], positions(work.revisions))


@EVOLUTION.signal("inferred", "refactorings")
def refactor_frequency(work: Work) -> Reading:
    """Uses of the editor's rename, extract and refactor commands, plus revisions that rewrote a function."""
    found = [
        position
        for position in work.timeline.of("ide.command.executed")
        if any(word in (work.payload(position).command_id or "").lower() for word in _REFACTORING_COMMANDS)
    ] + [revision.position for revision in work.revisions if revision.rewritten]
    return Reading(len(found), found)


@EVOLUTION.signal("derived", "errors")
def compile_error_count(work: Work) -> Reading | None:
    """Errors that the editor reported: each rise in a file's count of errors, added up."""
    rises = [(position, now - before) for position, _, before, now in _diagnostics(work) if now > before]
    if not work.timeline.of("ide.diagnostics.changed"):
        return None
    return Reading(sum(rise for _, rise in rises), (position for position, _ in rises))


@EVOLUTION.signal("derived", "seconds")
def error_fix_time(work: Work) -> Reading | None:
    """The mean time from a file's first error to its having none, and from a failed run to the next that passed."""
    states = [(position, ref, now == 0) for position, ref, _, now in _diagnostics(work)]
    states += [(run.end, "", run.passed) for run in work.own_runs if run.passed is not None]
    broken_at: dict[str, int] = {}
    fixes = []
    for position, subject, is_well in sorted(states):
        if not is_well:
            broken_at.setdefault(subject, position)
        elif subject in broken_at:
            fixes.append((broken_at.pop(subject), position))
    return mean(
        [work.seconds_at(fixed) - work.seconds_at(broken) for broken, fixed in fixes],
        (at for fix in fixes for at in fix),
    )


@EVOLUTION.signal("derived", "share")
def code_rewrite_ratio(work: Work) -> Reading | None:
    """Of the lines that revisions added, the share that took the place of a removed line."""
    return ratio(
        sum(min(len(revision.added), len(revision.removed)) for revision in work.revisions),
        sum(len(revision.added) for revision in work.revisions),
        (revision.position for revision in work.revisions if revision.added and revision.removed),
    )


@EVOLUTION.signal("derived", "rewrites")
def function_rewrite_count(work: Work) -> Reading | None:
    """Times that a revision replaced at least half of the lines of a function with two lines or more."""
    return _counted(work, [revision.position for revision in work.revisions for _ in revision.rewritten])


@EVOLUTION.signal("derived", "comments")
def comment_addition_count(work: Work) -> Reading | None:
    """Lines with a comment that revisions added to source files, less those that the same revision removed."""
    return _counted(work, list(added_comments(work.revisions)))


def edit_distance(first: str, second: str) -> tuple[int, bool]:
    """The distance in characters, and whether it is exact."""
    if len(first) * len(second) <= EXACT_DISTANCE_CELLS:
        return Levenshtein.distance(first, second), True
    return max(sum(map(len, lines)) for lines in line_changes(first, second)), False


def _counted(work: Work, found: list[int]) -> Reading | None:
    """A count over revisions says nothing where there were edits whose text is not known."""
    return Reading(len(found), found) if work.revisions or not work.replay.edits else None


def _diagnostics(work: Work) -> Iterator[tuple[int, str, int, int]]:
    """Each report of errors: its position, its file, and the count before and after."""
    errors: defaultdict[str, int] = defaultdict(int)
    for position in work.timeline.of("ide.diagnostics.changed"):
        event = work.timeline.events[position]
        subject, now = event.artifact_ref or "workspace", event.payload.errors or 0
        yield position, subject, errors[subject], now
        errors[subject] = now
