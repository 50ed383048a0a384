"""Reads origins off a built session."""

from workprint.analysis.origins.units import from_units, to_units
from workprint.analysis.replay import replay
from workprint.analysis.timeline import build_timeline

COUNT_WORDS = """\
def count_words(text):
    counts = {}
    for word in text.lower().split():
        counts[word] = counts.get(word, 0) + 1
    return counts
"""

MERGE = """\
def merge(intervals):
    merged = []
    # Sorting lets one pass find every overlap.
    for start, end in sorted(intervals):
        if merged and start <= merged[-1][1]:
            merged[-1][1] = max(merged[-1][1], end)
        else:
            merged.append([start, end])
    return merged
"""


def answer(code):
    return f"Here is one way to do it:\n\n```python\n{code}```\n\nThat should cover it."


def replayed(session):
    return replay(build_timeline(session.record()))


def origins(session, path="main.py"):
    """The final text that has each origin, named "ai pasted" and the like. The replay must be exact."""
    file = replayed(session).files[path]
    assert (file.text, file.result.replay) == (session.files[path], "exact")
    text, found = to_units(file.text), {}
    for span in file.result.spans:
        name = " ".join(filter(None, ["probable" * span.probable, span.origin, span.via]))
        found[name] = found.get(name, "") + from_units(text[span.start : span.end])
    return found
