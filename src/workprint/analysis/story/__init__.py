"""A session in a reviewer's terms: what happened, which moments to look at, and what to ask the candidate."""

from msgspec import Struct

from workprint.analysis.rubric import assess
from workprint.analysis.story.moments import Moment, key_moments
from workprint.analysis.story.questions import Question, interview_questions
from workprint.analysis.story.sentences import Sentence, summary
from workprint.analysis.work import Work

__all__ = ["Moment", "Question", "Sentence", "Story", "tell"]


class Story(Struct):
    """Every string is plain text, and may quote the candidate."""

    sentences: list[Sentence]
    moments: list[Moment]
    questions: list[Question]


def tell(work: Work) -> Story:
    assessment = assess(work)
    return Story(summary(work, assessment), key_moments(work, assessment), interview_questions(work, assessment))
