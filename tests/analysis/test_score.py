import json
import os
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from workprint.analysis.facts import SessionFacts
from workprint.analysis.score import analyse, result_of
from workprint.analysis.story import build_story
from workprint.contract.events import EVENT_TYPES, Payload
from workprint.contract.manifests import DecisionPolicy
from workprint.contract.records import Receipt, Record
from workprint.contract.results import Bands, HiddenTests, TestOutcome
from workprint.synthetic.builder import START, SessionBuilder
from workprint.synthetic.samples import TASK_PROMPT, demo_sessions, fixture
from workprint.synthetic.scripts.brief import CODE

BASELINE = Path(__file__).with_name("fixture_result.json")
FROZEN = Bands(version="1")
ANY_CONFIDENCE = DecisionPolicy(auto_advance_min_confidence=0)


def fixture_record(**context):
    context = {"problem_statement": TASK_PROMPT, "required_streams": ["desktop", "ide", "browser"], **context}
    return msgspec.convert(
        {"session_context": msgspec.to_builtins(context), "events": fixture("fixture", START)}, Record
    )


def test_the_replay_fixture_gives_its_baseline():
    result = analyse(fixture_record())
    found = msgspec.to_builtins(
        {
            "model_version": result.model_version,
            "haci": result.haci_score,
            "archetype": [result.predicted_archetype, result.confidence],
            "verdict": result.integrity.verdict,
            "dimensions": result.dimensions,
            "origins": result.files["main.py"].chars_by_origin,
            "signals": result.feature_vector.signal_values,
        }
    )
    if os.environ.get("RENEW_BASELINE"):
        BASELINE.write_text(json.dumps(found, indent=1) + "\n")
    assert found == json.loads(BASELINE.read_text()), "if this is meant, raise rubric.VERSION and set RENEW_BASELINE=1"


@settings(max_examples=25)
@given(st.randoms(use_true_random=False), st.integers(1, 60))
def test_shuffling_and_repeating_batches_leaves_the_result_unchanged(chance, size):
    record = fixture_record()
    batches = [record.events[start : start + size] for start in range(0, len(record.events), size)]
    batches += chance.choices(batches, k=len(batches) // 2)
    chance.shuffle(batches)
    assert analyse(Record(record.session_context, [event for batch in batches for event in batch])) == analyse(record)


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 200),
            st.sampled_from(sorted(EVENT_TYPES)),
            st.sampled_from(["", "http://[", "'", CODE, None]),
        ),
        max_size=25,
    )
)
def test_any_events_in_any_order_give_a_result_within_its_ranges(oddities):
    record = (
        SessionBuilder(allowed_sites=["a.example"])
        .asks("do it", CODE)
        .pastes(CODE)
        .tests(False)
        .types("x(y)\n")
        .record()
    )
    for place, event_type, text in oddities:
        texts = ("prompt_text", "response_text", "command", "url", "domain", "content", "text", "inserted_text", "to")
        event = record.events[place % len(record.events)]
        event.event_type, event.payload = event_type, Payload(**dict.fromkeys(texts, text))
    assert_within_ranges(record)


def assert_within_ranges(record):
    facts = SessionFacts.of(record)
    result = result_of(facts)
    assert result.haci_score is None or 0 <= result.haci_score <= 100
    assert sum(result.archetype_probabilities.values()) == pytest.approx(1, abs=1e-3)
    assert all(value is None or 0 <= value < 1e12 for value in result.feature_vector.signal_values.values())
    assert build_story(facts).sentences


FRAGMENTS = [
    *CODE.splitlines(keepends=True),
    "/*",
    "*/",
    '"""',
    "'",
    "\\",
    "#",
    "//",
    "\r\n",
    "\n",
    "😀",
    "数",
    "\x0c",
    "def ",
]
ACTS = ["types", "pastes", "applies", "overwrites", "asks", "saves", "fails", "passes", "removes"]


@settings(max_examples=150)
@given(
    st.sampled_from(["main.py", "main.js"]),
    st.lists(
        st.tuples(st.sampled_from(ACTS), st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join)), max_size=12
    ),
)
def test_any_text_written_in_any_way_gives_a_result_within_its_ranges(path, acts):
    session = SessionBuilder(files={path: CODE[:23]})
    for act, text in acts:
        {
            "asks": lambda text: session.asks(text, text),
            "saves": lambda _: session.saves(),
            "fails": lambda text: session.tests(False, text),
            "passes": lambda _: session.tests(),
            "removes": lambda text: session.deletes(session.text[len(text) // 2 :][:20]),
        }.get(act, getattr(session, act, None))(text)
    assert_within_ranges(session.record())


def test_a_record_with_no_events_has_no_signals():
    result = analyse(Record())
    assert set(result.feature_vector.signal_values.values()) == {None}
    assert (result.haci_score, result.integrity.flags) == (None, ["low_information_session"])


def test_auto_advance_needs_everything_at_once():
    result = analyse(fixture_record(bands=FROZEN, hidden_tests=HiddenTests([TestOutcome("a", True)])))
    assert (result.policy_recommendation, result.review_required) == ("auto-advance", False)


@pytest.mark.parametrize(
    "lack",
    [
        {"bands": Bands()},
        {"bands": Bands(high=99, version="2")},
        {"allowed_sites": []},
        {"decision_policy": DecisionPolicy(auto_advance_min_confidence=0.99)},
        {"hidden_tests": HiddenTests([TestOutcome("a", True), TestOutcome("b", False)])},
        {"hidden_tests": HiddenTests(not_run="no sandbox")},
    ],
)
def test_without_any_one_of_them_a_person_reviews(lack):
    result = analyse(fixture_record(**{"bands": FROZEN, **lack}))
    assert (result.policy_recommendation, result.review_required) == ("human-review", True)


def test_a_late_or_incomplete_record_is_not_advanced():
    late, drifted = fixture_record(bands=FROZEN), fixture_record(bands=FROZEN)
    late.receipts = [Receipt(len(late.events), START, "admin", late=True)]
    [event for event in drifted.events if event.event_type == "ide.document.saved"][-1].payload.sha256 = "0" * 64
    assert [analyse(record).policy_recommendation for record in (late, drifted)] == ["human-review"] * 2


def test_a_thin_session_has_low_confidence_and_never_advances():
    result = analyse(SessionBuilder(bands=FROZEN, decision_policy=ANY_CONFIDENCE).types(CODE).saves().tests().record())
    assert (result.haci_band, result.predicted_archetype) == ("high", "Independent Solver")
    assert result.confidence < 0.5
    assert result.policy_recommendation == "human-review"


def test_a_mixed_session_has_low_confidence_and_never_advances():
    solver = next(sample for sample in demo_sessions() if sample.archetype == "Independent Solver")
    session = SessionBuilder(files=solver.files, streams=["desktop", "ide", "browser"])
    solver.script(session)
    taken = CODE.replace("count_words", "tally") + CODE.replace("count", "length").replace("word", "line")
    prompt = "Add tally and length_lines: split the text, and give a dict of counts and of lengths."
    record = session.opens("main.py").asks(prompt, f"```\n{taken}```").pastes(taken).saves().tests().record()
    record.session_context = replace(record.session_context, bands=FROZEN, decision_policy=ANY_CONFIDENCE)
    result = analyse(record)
    assert (result.haci_band, result.integrity.verdict) == ("high", "clean")
    assert result.confidence < 0.6
    assert result.policy_recommendation == "human-review"


def test_a_counted_keystroke_weighs_no_more_than_a_pasted_character():
    session = SessionBuilder(streams=["ide"])
    for size, how in [(1, "typing")] * 360 + [(1080, "paste")]:
        session.waits(1).emit("ide", "ide.document.changed", "file:app.py", inserted_chars=size, change_source=how)
    assert analyse(session.record()).dimensions.ownership.score == pytest.approx(25)


def test_a_file_with_counts_and_no_offsets_or_exit_codes_still_scores():
    session = SessionBuilder(streams=["ide"])
    for line in CODE.splitlines(keepends=True):
        session.waits(5).emit("ide", "ide.document.changed", "file:app.py", inserted_text=line, change_source="typing")
    result = analyse(session.emit("ide", "ide.task.started", task_type="test", command="pytest").record())
    assert (result.haci_score, result.integrity.verdict, result.feature_vector.completeness) == (85, "clean", "partial")
    assert result.feature_vector.signal_values["total_code_versions"] is None


def test_a_session_whose_runs_could_not_be_seen_is_never_advanced_unreviewed(monkeypatch):
    monkeypatch.setattr("workprint.analysis.score.MIN_CONFIDENCE", 0)
    bands = Bands(high=1, medium=0, version="lenient")
    policy = DecisionPolicy(auto_advance_min_confidence=0, require_full_completeness=False)
    code = "".join(f"def scale_{n}(values):\n    return [value * {n} for value in values]\n" for n in range(9))

    def session():
        return SessionBuilder(bands=bands, decision_policy=policy).types(code).saves()

    unseen = analyse(session().emit("ide", "ide.terminal.unobserved", shell="sh").record())

    assert analyse(session().tests().record()).policy_recommendation == "auto-advance"
    assert (unseen.dimensions.verification.score, unseen.policy_recommendation) == (None, "human-review")
