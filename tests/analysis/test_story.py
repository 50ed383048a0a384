import pytest

from workprint.analysis.facts import SessionFacts
from workprint.analysis.story import build_story
from workprint.contract.records import Record
from workprint.synthetic.samples import demo_sessions

SAMPLES = {sample.archetype: sample for sample in demo_sessions()}


def story_of(archetype):
    return build_story(SessionFacts.of(SAMPLES[archetype].build().record()))


def text_of(story):
    return " ".join(sentence.text for sentence in story.sentences)


@pytest.mark.parametrize("archetype", SAMPLES)
def test_every_part_of_a_story_points_at_the_record(archetype):
    session = SAMPLES[archetype].build()
    story, ids = story_of(archetype), {event["event_id"] for event in session.events()}
    assert 5 <= len(story.moments) <= 10
    assert [moment.ms for moment in story.moments] == sorted(moment.ms for moment in story.moments)
    assert {part.event_id for part in (*story.moments, *story.questions)} <= ids
    assert {event_id for sentence in story.sentences for event_id in sentence.evidence} <= ids
    assert story.questions
    for question in story.questions:
        assert session.files[question.path].splitlines()[question.line - 1].strip() == question.code


def test_pastes_an_answer_and_never_runs_it():
    story = story_of("Blind Copier")
    assert "all pasted from the AI" in text_of(story)
    assert "They never ran the code." in text_of(story)
    assert {"prompt", "unrun"} <= {moment.kind for moment in story.moments}
    assert {question.why for question in story.questions} == {
        "Pasted from the AI, and never run, changed or asked about."
    }


def test_debugs_their_own_work():
    story = story_of("Iterative Debugger")
    assert "all typed by the candidate" in text_of(story)
    assert "The code failed 5 times; they fixed it themselves." in text_of(story)
    titles = [moment.title for moment in story.moments]
    assert titles.index("First failure") < titles.index("Fixed by their own change")


def test_a_fix_typed_after_asking_the_ai_is_told_as_that():
    story = story_of("Structured Collaborator")
    assert "The code failed once; they asked the AI, then made the fix by hand." in text_of(story)
    assert "Fixed by hand, after asking" in [moment.title for moment in story.moments]


def test_only_tests_pass_and_a_program_merely_ends():
    last = story_of("Iterative Debugger").moments[-1]
    assert (last.title, last.detail) == ("Last run ended without an error", "python main.py sample.txt --top 3")


def test_a_moment_counts_only_the_lines_that_had_arrived():
    (unrun,) = (moment for moment in story_of("Blind Copier").moments if moment.kind == "unrun")
    assert unrun.detail == "19 lines pasted from the AI, and 4 more taken later"


def test_an_author_is_asked_how_they_got_there_and_a_copier_what_it_does():
    author, copier = (story_of(name).questions for name in ("Iterative Debugger", "Blind Copier"))
    assert "while the code was failing" in author[0].text
    assert "re.findall" in author[0].code
    assert {question.text for question in author}.isdisjoint(question.text for question in copier)


def test_an_empty_record_has_little_to_tell():
    story = build_story(SessionFacts.of(Record()))
    assert "added no code" in text_of(story)
    assert story.moments == story.questions == []
