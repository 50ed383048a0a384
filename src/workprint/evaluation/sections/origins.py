"""Measures how often AI text is given the origin `ai`, and how often people's own typing wrongly is."""

import random
import sysconfig
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from workprint.analysis.origins.tokens import without_whitespace
from workprint.analysis.origins.units import to_units
from workprint.analysis.replay import replay
from workprint.analysis.timeline import build_timeline
from workprint.contract.records import Record
from workprint.evaluation import disguises
from workprint.evaluation.conversion import PATH, trace_record
from workprint.evaluation.datasets import ChatTurn, DataSets, Trace
from workprint.evaluation.figures import Figure, pooled
from workprint.evaluation.splicing import SplicedSession, excerpts, seeded, without_echo
from workprint.synthetic.builder import SessionBuilder

Disguise = Callable[[str, random.Random], str]
Share = tuple[int, int]

PASTED: dict[str, Disguise] = {
    "as it is": lambda code, rng: code,
    "re-indented": disguises.reindented,
    "with half its names changed": lambda code, rng: disguises.renamed(code, rng, 0.5),
    "in part": disguises.partly,
    "reordered": disguises.reordered,
}
RETYPED: dict[str, tuple[Disguise, float]] = {
    "with slips": (disguises.keys_with_typos, 0.85),
    "with every name changed and comments dropped": (
        lambda code, rng: disguises.renamed(disguises.uncommented(code), rng),
        0.80,
    ),
}
# How many unrelated responses are put in each session of human work, and how much of each module is typed.
UNRELATED_RESPONSE_COUNT, MODULE_CHARS = 60, 6000


class DetectionCounts:
    """By person: characters rightly called `ai`, all that were called so, and all that were the AI's."""

    def __init__(self) -> None:
        self.people: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        self.sessions = 0

    def add(self, person: str, truth: bytearray, called: bytearray) -> None:
        right = (int.from_bytes(truth) & int.from_bytes(called)).bit_count()
        for index, count in enumerate((right, called.count(1), truth.count(1))):
            self.people[person][index] += count
        self.sessions += 1

    def figures(self, name: str, goal: float | None, measures: Sequence[str] = ("precision", "recall")) -> list[Figure]:
        basis = f"{self.sessions} sessions, {len(self.people)} people"
        columns = {"precision": 1, "recall": 2}
        return [
            Figure(
                f"{name}: {measure}", *pooled([(c[0], c[columns[measure]]) for c in self.people.values()]), basis, goal
            )
            for measure in measures
        ]


def measure(data: DataSets) -> list[Figure]:
    return [*_spliced(data), *_unrelated(data), *_independent(data), _classmates(data)]


def called_ai(record: Record, path: str = PATH) -> bytearray:
    """For each character of the final text, 1 if it is called `ai`."""
    spans = replay(build_timeline(record)).files[path].result.spans
    return bytearray(b"".join(bytes([span.origin == "ai"]) * (span.end - span.start) for span in spans))


def _answers(data: DataSets) -> Iterator[tuple[list[ChatTurn], str]]:
    """Each conversation that has code, with one of its blocks."""
    chosen = [turns for turns in data.conversations if data.is_chosen(turns[0].person)]
    for turns in chosen[: data.limit]:
        blocks = [without_echo(block, turns) for turn in turns for block in turn.code_blocks]
        # The traces count in code points, which are UTF-16 units only without emoji.
        usable = [block for block in blocks if block.strip() and to_units(block) == block]
        if usable:
            yield turns, seeded(turns[0].person, turns[0].task).choice(usable)


def _spliced(data: DataSets) -> list[Figure]:
    hosts = [excerpt for trace in data.traces[:2] for excerpt in excerpts(trace)]
    ways = {**PASTED, **{way: disguise for way, (disguise, _) in RETYPED.items()}}
    overall, by_way = DetectionCounts(), {way: DetectionCounts() for way in ways}
    for turns, code in _answers(data):
        for way, disguise in ways.items():
            rng = seeded(turns[0].person, turns[0].task, way)
            spliced = SplicedSession(rng.choice(hosts), turns, disguise(code, rng), typed=way in RETYPED)
            called = called_ai(spliced.session.record())
            # The hardest disguise has a goal of its own, and is not part of the spliced set.
            for tally in [by_way[way]] if way == list(RETYPED)[-1] else [by_way[way], overall]:
                tally.add(turns[0].person, spliced.truth, called)
    figures = overall.figures("Spliced set", 0.95)
    for way in PASTED:
        figures += by_way[way].figures(f"Pasted {way}", None, ["recall"])
    for way, (_, goal) in RETYPED.items():
        figures += by_way[way].figures(f"Retyped {way}", goal)
    return figures


def _typed_beside(text: str, responses: Sequence[str]) -> bytearray:
    session = SessionBuilder(files={PATH: ""}, streams=("ide",))
    for response in responses:
        session.asks("Can you help with this?", response)
    return called_ai(session.types(text, chunk=3).record())


def _traced_beside(trace: Trace, responses: Sequence[str]) -> Share:
    chars = replay(build_timeline(trace_record(trace, responses))).files[PATH].result.chars_by_origin
    return chars["ai"], sum(chars.values()) - chars["starter"]


def _unrelated(data: DataSets) -> list[Figure]:
    """Measures false matches: human work in a session that also has unrelated AI responses."""
    answers = [turn.response for turn in data.turns if turn.code_blocks]
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    python = []
    for module in [module for module in library if data.is_chosen(module.name)][: data.limit]:
        text = module.read_text(encoding="utf-8")
        called = _typed_beside(
            text[len(text) // 2 :][:MODULE_CHARS], seeded(module.name).sample(answers, UNRELATED_RESPONSE_COUNT)
        )
        python.append((called.count(1), len(called)))

    dart = []
    for attempt in data.attempts[: data.limit]:
        assignment, _, student = attempt.name.partition("/")
        others = [o for o in data.attempts if not (o.name.startswith(assignment) or o.name.endswith(f"/{student}"))]
        dart.append(_traced_beside(attempt, [_as_answer(other) for other in others]))

    traces = [
        _traced_beside(t, seeded(t.name).sample(answers, UNRELATED_RESPONSE_COUNT)) for t in data.traces[: data.limit]
    ]
    sets = [
        ("Python's own library, typed beside unrelated Python responses", python, "modules"),
        ("Beginners' Dart edits, beside Dart solutions to another task", dart, "attempts"),
        ("Editing traces, beside Python responses", traces, "traces"),
    ]
    return [
        Figure(f"{name}: called `ai`", *pooled(shares), f"{len(shares)} {unit}", at_most=0.01, style=".2%")
        for name, shares, unit in sets
    ]


def _independent(data: DataSets) -> list[Figure]:
    """Each task's reference solution, typed beside responses to that very task."""
    tasks = [task for task in data.tasks if data.is_chosen(task.name)][: data.limit]
    one_chat, every_chat, verbatim_too = [], [], []
    for task in tasks:
        chats = [[turn.response for turn in turns] for turns in data.conversations if turns[0].task == task.name]
        shares = [_independent_shares(task.solution, chat) for chat in chats[: data.limit]]
        one_chat.append((sum(share[0] for share, _ in shares), sum(share[1] for share, _ in shares)))
        verbatim_too.append((sum(share[0] for _, share in shares), sum(share[1] for _, share in shares)))
        every_chat.append(_independent_shares(task.solution, [response for chat in chats for response in chat])[0])
    name, basis = "Reference solution typed beside", f"{len(tasks)} tasks"
    return [
        Figure(f"{name} one person's responses: called `ai`", *pooled(one_chat), basis, at_most=0.05),
        Figure(f"{name} everyone's responses at once: called `ai`", *pooled(every_chat), basis, at_most=0.05),
        Figure(f"{name} one person's responses, verbatim lines counted too", *pooled(verbatim_too), basis),
    ]


def _classmates(data: DataSets) -> Figure:
    """The worst case: a ten-line exercise with hardly more than one solution."""
    shares = []
    for attempt in data.attempts[: data.limit]:
        assignment = attempt.name.partition("/")[0]
        others = [other for other in data.attempts if other is not attempt and other.name.startswith(assignment)]
        shares.append(_traced_beside(attempt, [_as_answer(other) for other in seeded(attempt.name).sample(others, 3)]))
    name = "Beginners' Dart edits, beside three classmates' solutions to the same exercise: called `ai`"
    return Figure(name, *pooled(shares), f"{len(shares)} attempts")


def _as_answer(attempt: Trace) -> str:
    return f"```dart\n{attempt.end_content}\n```"


def _independent_shares(solution: str, responses: list[str]) -> tuple[Share, Share]:
    """The share called `ai` of the lines that no response holds verbatim, and of all lines."""
    called, said = (
        _typed_beside(solution, responses),
        {without_whitespace(line) for r in responses for line in r.splitlines()},
    )
    start = part = whole = 0
    for line in to_units(solution).splitlines(True):
        if without_whitespace(line) not in said:
            part, whole = part + called.count(1, start, start + len(line)), whole + len(line)
        start += len(line)
    return (part, whole), (called.count(1), len(called))
