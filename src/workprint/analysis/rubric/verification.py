"""Scores verification: whether code, above all AI code, was run or tested before moving on or submitting."""

from bisect import bisect_right
from itertools import accumulate

from workprint.analysis.facts import SessionFacts
from workprint.analysis.facts.lines import Line
from workprint.analysis.facts.runs import Run
from workprint.analysis.wording import counted
from workprint.contract.results import Dimension

# The credit that a line gets from each kind of run. It gets the best among the runs after it was saved.
PASSED_TEST_CREDIT = 1.0
PASSED_RUN_CREDIT = 0.85
UNKNOWN_OUTCOME_CREDIT = 0.7
FAILED_RUN_CREDIT = 0.4
# An agent's own run checks the code, but does not show that the candidate did.
AGENT_RUN_FACTOR = 0.4
# Code that the candidate did not write needs checking more.
TAKEN_WEIGHT = 2
# Credit is multiplied by this if the candidate took more AI code before running the code already taken.
MOVED_ON_FACTOR = 0.85
# Credit is multiplied by this if a line was run, then changed, as in a last tidying, and not run again.
CHANGED_AFTER_RUN_FACTOR = 0.6
# Lines that may have been run unseen are left out. If less than this share remains, verification is not scored.
MIN_MEASURED_SHARE = 0.5


def verification(facts: SessionFacts) -> Dimension:
    runs = facts.runs
    run_positions = [run.position for run in runs]
    # For each run, the best among it and those after it.
    best = list(accumulate(runs[::-1], _better))[::-1]
    last_own_run = facts.own_runs[-1].position if facts.own_runs else -1
    code_requests = [turn.position for turn in facts.conversation.turns if turn.taken_texts]

    earned, untested_lines, moved_on_lines = 0.0, 0, 0
    saved_at, unseen = facts.saves.saved_at, facts.unseen_runs
    measured: list[Line] = []
    # The positions of the runs that earned credit, for the evidence.
    credited_runs: set[int] = set()
    for line in facts.lines:
        saved_position = saved_at(line.path, line.last_position)
        # Indexes into `runs`: the first that saw any form of the line, and the first that saw its final form.
        first_run = bisect_right(run_positions, saved_at(line.path, line.first_position))
        next_run = bisect_right(run_positions, saved_position)
        is_tested = next_run < len(runs) and _credit(best[next_run]) == PASSED_TEST_CREDIT
        if unseen and not is_tested and facts.may_have_run_unseen(saved_position):
            continue
        measured.append(line)
        credit = CHANGED_AFTER_RUN_FACTOR * _credit(best[first_run]) if first_run < next_run else 0
        if next_run < len(runs):
            took_more = bisect_right(code_requests, line.last_position) < bisect_right(
                code_requests, run_positions[next_run]
            )
            moved_on = took_more and not line.own and not facts.may_have_run_unseen(saved_position)
            credit = max(credit, _credit(best[next_run]) * (MOVED_ON_FACTOR if moved_on else 1))
            credited_runs.add(best[next_run].end_position)
            if moved_on:
                moved_on_lines += 1
            if not is_tested and saved_position < last_own_run:
                untested_lines += 1
        earned += _weight(line) * credit

    weight = sum(map(_weight, measured))
    if unseen and weight < MIN_MEASURED_SHARE * sum(map(_weight, facts.lines)):
        reason = f"How the code was checked is not known: {unseen.cause}. This costs nothing."
        return Dimension(None, facts.evidence([unseen.position]), reason)
    never_run = lines_never_run(facts)
    evidence = facts.evidence([*sorted(credited_runs, reverse=True)[:4], *(line.last_position for line in never_run)])
    is_inconclusive = any(run.inconclusive and run.end_position in credited_runs for run in runs)
    reason = _reason(facts, len(measured), never_run, untested_lines, moved_on_lines, is_inconclusive)
    if unseen and (left_out := len(facts.lines) - len(measured)):
        reason = f"Leaving out {counted(left_out, 'line')}, since {unseen.cause}: {reason[0].lower()}{reason[1:]}"
    return Dimension(100 * earned / (weight or 1), evidence, reason)


def lines_never_run(facts: SessionFacts) -> list[Line]:
    """The lines that the candidate is known never to have run in their final form."""
    last_run = facts.own_runs[-1].position if facts.own_runs else -1
    last_chance = max(last_run, facts.unseen_runs.until_position) if facts.unseen_runs else last_run
    return [line for line in facts.lines if facts.saves.saved_at(line.path, line.last_position) >= last_chance]


def _weight(line: Line) -> int:
    return line.weight * (1 if line.own else TAKEN_WEIGHT)


def _better(later: Run, run: Run) -> Run:
    return max(run, later, key=lambda each: (_credit(each), not each.inconclusive))


def _credit(run: Run) -> float:
    passed = PASSED_TEST_CREDIT if run.is_test else PASSED_RUN_CREDIT
    otherwise = UNKNOWN_OUTCOME_CREDIT if run.passed is None else FAILED_RUN_CREDIT
    return (passed if run.counts_as_passed else otherwise) * (AGENT_RUN_FACTOR if run.by_agent else 1)


def _reason(
    facts: SessionFacts,
    measured: int,
    never_run: list[Line],
    untested_lines: int,
    moved_on_lines: int,
    is_inconclusive: bool,
) -> str:
    """The explanation shown with the score. It names each thing that cost points."""
    if not facts.own_runs:
        return "Only the agent ran the code." if facts.runs else "The code was never run."
    covered = (
        f"{counted(len(never_run), 'added line')} of {measured:,} never ran" if never_run else "Every added line ran"
    )
    # A deletion changes what the code does, and adds no line.
    is_outdated = not never_run and facts.changed_since(facts.own_runs[-1])
    sentences = [
        f"{covered}, but the code changed after the last run." if is_outdated else f"{covered} in its final form."
    ]
    if untested_lines:
        sentences.append(f"{counted(untested_lines, 'line')} ran, but no test run of theirs passed afterwards.")
    elif len(never_run) < measured and not is_outdated:
        test = "A test run that showed no failure" if is_inconclusive else "A passing test"
        sentences.append(f"{test} followed {'the rest' if never_run else 'each'}.")
    if moved_on_lines:
        sentences.append(
            f"They took more code before running {counted(moved_on_lines, 'line')} that they had already taken."
        )
    return " ".join(sentences)
