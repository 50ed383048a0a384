"""A result, as text for the terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator
from textwrap import fill

import typer
from msgspec.structs import asdict

from workprint.contract.events import Source
from workprint.contract.results import Result
from workprint.contract.sessions import Session

_LABEL_WIDTH = 19
_LINE_WIDTH = 110


def print_result(result: Result) -> None:
    _print(_rows(result))


def print_session(session: Session) -> None:
    """Prints a stored session's details, which come before its result if it has one."""
    rows = [("Candidate", session.candidate_id), ("Manifest", session.manifest_name), ("Status", session.status)]
    if not session.has_scoring:
        rows += [("", reason) for reason in session.invalidation_reasons]
        rows += [("Session", session.id), *_stream_rows(session.missing_streams, session.event_counts_by_source)]
    _print(rows)


def _stream_rows(missing: list[Source], counts: dict[Source, int]) -> Iterator[tuple[str, str]]:
    yield "Missing streams", ", ".join(missing) or "none"
    yield "Source mix", ", ".join(f"{source} {count:,}" for source, count in counts.items()) or "no events"


def _print(rows: Iterable[tuple[str, str]]) -> None:
    for label, text in rows:
        # File names and sites come from the candidate's machine, so remove any terminal control characters.
        shown = "".join(character if character.isprintable() else " " for character in text)
        first = label.ljust(_LABEL_WIDTH)
        typer.echo(fill(shown, _LINE_WIDTH, initial_indent=first, subsequent_indent=" " * _LABEL_WIDTH))


def _rows(result: Result) -> Iterator[tuple[str, str]]:
    integrity = result.integrity
    yield "Session", result.session_id or "(no id)"
    if result.haci_score is None:
        yield "HACI", f"not scored. {result.haci_reason}"
    else:
        yield "HACI", f"{result.haci_score:g} of 100 ({result.haci_band})"
        for name, part in asdict(result.dimensions).items():
            yield f"  {name}", f"{'-' if part.score is None else round(part.score):>3}  {part.reason}"
        yield "Archetype", f"{result.predicted_archetype} (confidence {result.confidence:.0%})"
    if tests := result.hidden_tests:
        passed = sum(outcome.passed for outcome in tests.outcomes)
        yield (
            "Hidden tests",
            f"not run: {tests.not_run}" if tests.not_run else f"{passed} of {len(tests.outcomes)} pass",
        )
    yield "Code by origin", _origins(result)
    yield "Integrity", integrity.verdict
    yield "Flags", ", ".join(integrity.flags) or "none"
    for finding in integrity.findings:
        yield "", finding.fact
    yield from _stream_rows(integrity.missing_streams, result.source_mix)
    yield "Unsupported sites", ", ".join(integrity.unsupported_sites) or "none"
    yield "Sequence hints", "; ".join(integrity.sequence_hints) or "none"
    for position, note in enumerate(integrity.notes):
        yield "" if position else "Notes", note
    yield "Recommendation", result.policy_recommendation


def _origins(result: Result) -> str:
    chars = Counter(result.code_by_origin)
    shares = [f"{origin} {count / chars.total():.0%}" for origin, count in chars.most_common() if count]
    return ", ".join(shares) or "no code was added"
