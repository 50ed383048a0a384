import pytest
from hypothesis import given
from hypothesis import strategies as st

from training.intents.corpus import examples, prompts
from training.intents.fitting import fit, rows_of
from workprint.analysis.intents import classify
from workprint.analysis.intents.features import features
from workprint.analysis.intents.model import INTENTS, load_model, scores
from workprint.analysis.intents.parts import parts_of
from workprint.analysis.score import analyse
from workprint.calibration.procedure import digest
from workprint.contract.errors import BadInput
from workprint.evaluation.datasets import DataSets
from workprint.evaluation.intent_labels import MEASURED_LABELS, fingerprint, labelled_turns, read_labels
from workprint.synthetic.samples import demo_sessions

CODE = 'def mean(xs):\n    # fix: why is this wrong\n    if not xs:\n        raise ValueError("bug")\n    return 1\n'
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n    f()\nKeyError: 3'


@pytest.fixture(scope="module")
def training_prompts():
    return list(prompts(examples()))


@pytest.mark.parametrize(
    ("prompt", "intent"),
    [
        ("waht does teh second argumnet mean", "clarification"),
        ("这个参数是什么意思", "clarification"),
        ("wirte a fucntion that merges two calendars", "solution"),
        ("Escribe un programa que sume las ventas", "solution"),
        ("add error handling to the importer", "solution"),
        (TRACEBACK, "debugging"),
        ("программа выдает ошибку", "debugging"),
        ("DOESN’T WORK", "debugging"),
        (f"{CODE}any bugs in it?", "review"),
        (CODE, "other"),
        ("", "other"),
    ],
)
def test_prompts_as_people_type_them(prompt, intent):
    assert classify(prompt) == intent


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("layout", ["{prose}\n{code}", "{code}{prose}", "{code}    {prose}", "{prose} ```\n{code}```"])
def test_the_request_is_found_beside_a_huge_paste(layout, ending):
    prompt = layout.format(prose="explain how it works", code=CODE * 1000).replace("\n", ending)
    assert (parts_of(prompt).prose, classify(prompt)) == ("explain how it works", "clarification")


@given(st.text(st.characters()))
def test_any_text_has_an_intent(text):
    assert classify(text) in INTENTS


def test_the_samples_prompts_read_as_they_were_meant():
    found = {s.candidate_id: [p.intent for p in analyse(s.build().record()).prompts] for s in demo_sessions()}
    assert found["Sample D"] == ["solution", "debugging", "clarification"]
    assert found["Sample F"] == ["solution", "debugging", "debugging", "debugging"]
    assert set(found["Sample B"] + found["Sample C"]) == {"solution"}
    assert set(found["Sample G"]) == {"clarification"}


def test_the_weights_come_from_these_examples_and_features(training_prompts):
    assert load_model().trained_on == digest(rows_of(training_prompts)), "run python -m training.intents"


def test_no_measured_prompt_is_trained_on(training_prompts):
    measured = {label.fingerprint for label in read_labels(MEASURED_LABELS)}
    assert fingerprint("Hi!") in measured
    assert measured.isdisjoint(fingerprint(text) for text, _ in training_prompts)


def test_training_learns_what_it_is_shown():
    model = fit(rows_of([("wibble it", "review"), ("wobble it", "solution")] * 20))
    found = scores(model.weights, *features("wibble"))
    assert INTENTS[found.index(max(found))] == "review"


def test_the_labels_belong_to_the_published_rows(shared, tmp_path):
    data = DataSets(shared / "data")
    intents = [intent for _, intent in labelled_turns(data, MEASURED_LABELS)]
    assert len(intents) >= 300
    assert min(map(intents.count, ("clarification", "solution", "debugging"))) >= 30
    (tmp_path / "labels.csv").write_text("row,fingerprint,intent\n1,abc,other\n")
    with pytest.raises(BadInput, match="Row 1"):
        labelled_turns(data, tmp_path / "labels.csv")
