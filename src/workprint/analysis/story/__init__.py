"""A session in a reviewer's terms: what happened, which moments to look at, and what to ask the candidate."""

from msgspec import Struct

from workprint.analysis.facts import SessionFacts
from workprint.analysis.rubric import assess
from workprint.analysis.story.moments import Moment, key_moments
from workprint.analysis.story.questions import Question, interview_questions
from workprint.analysis.story.sentences import Sentence, summary

__all__ = ["Moment", "Question", "Sentence", "Story", "build_story"]


class Story(Struct):
    """Every string is plain text, and may quote the candidate."""

    sentences: list[Sentence]
    moments: list[Moment]
    questions: list[Question]


def build_story(facts: SessionFacts) -> Story:
    assessment = assess(facts)
    return Story(summary(facts, assessment), key_moments(facts, assessment), interview_questions(facts, assessment))
