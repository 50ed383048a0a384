import json
import random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.origins import COUNT_WORDS, MERGE, answer
from workprint.analysis.origins.units import from_units, to_units
from workprint.analysis.replay import replay
from workprint.analysis.replay.playback import explain, playback, text_at
from workprint.analysis.timeline import build_timeline
from workprint.synthetic.builder import SessionBuilder

SOURCES = ["typing"] * 6 + [None, "paste", "completion", "ai_accept", "undo", "redo", "format", "disk", "command"]
PIECES = [
    "a",
    "a",
    " ",
    "\n",
    "",
    "",
    "😀",
    "\r\n    ",
    "()",
    "日本\u3000語",
    COUNT_WORDS,
    MERGE,
    MERGE[40:90],
    MERGE * 20,
]


def both(session):
    timeline = build_timeline(session.record())
    return timeline, replay(timeline)


def as_the_browser_plays(script):
    """Each file as a list of its characters with their origins."""
    script, files = json.loads(msgspec.json.encode(script)), {}
    for _, _, path, offset, deleted, text, runs in script["steps"]:
        if offset < 0:
            del files[script["paths"][path]]
            continue
        shades = [
            script["marks"][mark]["origin"] for n, mark in zip(runs[::2], runs[1::2], strict=True) for _ in range(n)
        ]
        files.setdefault(script["paths"][path], [])[offset : offset + deleted] = zip(
            to_units(text), shades, strict=True
        )
    return files


@settings(max_examples=60)
@given(st.integers())
@pytest.mark.slow
def test_any_edits_replay_exactly_and_play_back_to_the_final_origins(seed):
    chance = random.Random(seed)
    session = SessionBuilder(files={"main.py": MERGE * chance.choice([0, 1, 30])}).asks("Count?", answer(COUNT_WORDS))
    for _ in range(60):
        if chance.random() < 0.3:
            session.moves_after(session.text[: chance.randint(0, len(session.text))])
        deleted = min(session._cursor, chance.choice([0, 0, 0, 1, 1, 3, 50, 3000]))
        session.waits(0.2).edits(chance.choice(PIECES), chance.choice(SOURCES), deleted=deleted)
    timeline, replayed = both(session.saves())
    file = replayed.files["main.py"]
    assert (file.text, file.result.replay) == (session.text, "exact")

    final = [span.origin for span in file.result.spans for _ in range(span.start, span.end)]
    played = as_the_browser_plays(playback(timeline, replayed))["main.py"]
    assert from_units("".join(character for character, _ in played)) == session.text
    assert [origin for _, origin in played] == final
    assert file.result.chars_by_origin == {origin: final.count(origin) for origin in file.result.chars_by_origin}
    assert all(segment.position <= segment.last_position for segment in file.segments)


def test_retyping_shows_as_ai_from_its_first_key_even_if_it_is_deleted_later():
    session = SessionBuilder().asks("Count?", answer(COUNT_WORDS)).types("def")
    moment = session.elapsed_ms
    timeline, replayed = both(session.types(COUNT_WORDS[3:]).moves_after("d").types("x").overwrites("", "typing"))
    shown = text_at(timeline, replayed, moment)["main.py"]
    assert (shown.text, [(span.origin, span.via) for span in shown.spans]) == ("def", [("ai", "retyped")])


def test_renames_and_deletions_play_back():
    session = SessionBuilder().types("a").opens("gone.py").types("b").emit("ide", "ide.file.deleted", "file:gone.py")
    session.emit("ide", "ide.file.renamed", "file:main.py", to="app.py")
    assert as_the_browser_plays(playback(*both(session))) == {"app.py": [("a", "typed")]}


def test_a_line_leads_to_its_paste_its_response_and_its_prompt():
    session = SessionBuilder().types("# mine\n").asks("Count?", answer(COUNT_WORDS)).asks("Other?", "No.")
    pasted = session.pastes(COUNT_WORDS).last_event_id
    [part] = explain(*both(session), "main.py", 3)
    assert (part.event.event_id, part.source.payload.response_id) == (pasted, "response-1")
    assert part.prompt.payload.prompt_text == "Count?"


def test_a_line_leads_to_the_page_that_it_was_copied_from():
    session = SessionBuilder().emit("browser", "browser.clipboard.copy", selected_text=MERGE, url="https://a.test/q")
    [part] = explain(*both(session.pastes(MERGE)), "main.py", 2)
    assert (part.origin, part.source.payload.url, part.prompt) == ("external", "https://a.test/q", None)


@pytest.mark.parametrize(("path", "line"), [("main.py", 0), ("main.py", 2), ("main.py", 9), ("other.py", 1)])
def test_a_line_that_is_not_there_has_no_provenance(path, line):
    assert explain(*both(SessionBuilder().types("a\n")), path, line) == []
