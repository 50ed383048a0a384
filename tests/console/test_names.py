import html
import json
import random
import re
import unicodedata
import uuid

import pytest
from hypothesis import given, strategies

from tests.hiring.invitations.test_takeover import renewed
from tests.support.hiring import deliver, invite, join, submit
from workprint.analysis.facts import SessionFacts
from workprint.analysis.integrity import CHECKS
from workprint.analysis.origins.units import to_units
from workprint.analysis.replay.playback import playback
from workprint.analysis.signals import CATEGORIES
from workprint.console import signal_titles, words
from workprint.console.masking.replay import mask_paths, mask_replay
from workprint.console.masking.text import NameMask
from workprint.synthetic.builder import SessionBuilder

HIDDEN = {"Cookie": "workprint-names=hidden"}
CODE = """from typing import List
class MaxHeap(Link):
    MAX_SIZE = Math.Max(limit, max_len)  # "<li>" in a List
    def split(self, lines: List[int]): return max(li for li in lines if change(li) < price)
"""


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("José García", "Jose Garcia, JOSÉ; garcia2, joseGarcia", "•••••••••••, ••••; ••••••2, ••••••••••"),
        ("José García", "Jose\u0301 and Joseph", "••••• and Joseph"),
        ("José García", r"?by=Jos%C3%A9 Jos\u00e9 \nJose", r"?by=••••••••• ••••••••• \n••••"),
        ("Jose Garcia", "José García", "•••••••••••"),
        ("Łukasz Müller", "lukasz and mueller", "•••••• and •••••••"),
        ("Li Wu", "Li said so to Wu. I'm li, liwu or wu_li", "•• said so to ••. I'm ••, •••• or •••••"),
        ("John Smith", "pytest-of-jsmith smithj Johns-MacBook", "pytest-of-•••••• •••••• •••••-MacBook"),
        (
            "John Smith",
            "/Users/coder7/a.py /home/js C:\\Users\\JS~1\\b",
            "/Users/••••••/a.py /home/•• C:\\Users\\••••\\b",
        ),
        ("John Smith", "GET /users/42 and /app/home/index", "GET /users/42 and /app/home/index"),
        ("John Smith", "thanks to Smi…", "thanks to •••…"),
        ("Max Li", "Max wrote max(a) as maxli, max@host", "••• wrote max(a) as •••••, •••@host"),
        ("ana.ruiz@example.com", "RUIZ2 of example.com, a banana", "••••2 of example.com, a banana"),
        ("Grace Tally", "grace calls tally()", "••••• calls tally()"),
        ("王小明", "我是王小明。叫我小明", "我是•••。叫我••"),
        *((name, CODE, CODE) for name in ("Max Li", "Li Chang", "Paul Rice", "Lin Price")),
    ],
)
def test_a_name_is_hidden_and_ordinary_words_are_not(name, text, shown):
    assert NameMask([name], task="Keep a tally")(text) == shown


@given(strategies.text(min_size=1, max_size=30), strategies.text(max_size=30))
@pytest.mark.slow
def test_any_full_name_is_hidden_and_the_text_keeps_its_length(name, before):
    hidden = NameMask([f"{name} 7"])(text := f"{before} : {unicodedata.normalize('NFC', name)} 7 ")
    assert len(hidden) == len(text)
    assert "•" in hidden[len(before) :]


def moments(facts, mask=None):
    """Every file, after each step of the script that the browser is sent."""
    script = playback(facts.timeline, mask_replay(mask, facts.timeline, facts.replay) if mask else facts.replay)
    files = {}
    for step in script.steps:
        text = files.pop(step.path, "")
        if step.offset >= 0:
            files[step.path] = text[: step.offset] + to_units(step.text) + text[step.offset + step.deleted :]
        yield "\n".join(files.values()), step.runs


def test_a_name_is_dots_from_its_first_letter_though_it_is_deleted_and_list_stays_readable():
    session = SessionBuilder().types("# 😀 Li")
    for _ in range(2):
        session.edits("", deleted=1)
    session.types("List")

    shown = [text[5:] for text, _ in moments(SessionFacts.of(session.record()), NameMask(["Li Wu"]))]
    assert shown[-8:] == ["•", "••", "•", "", "L", "Li", "Lis", "List"]


@pytest.mark.parametrize("seed", range(60))
def test_no_moment_of_a_replay_spells_a_name_and_all_else_is_as_it_was(seed):
    chance = random.Random(seed)
    name, spellings = chance.choice(
        [
            ("José García", ["Jose Garcia", "JOSÉ", "garcía", "jgarcia", "Jose\u0301"]),
            ("Li Wu", ["Li", "Wu", "li wu", "liwu"]),
            ("Max Smith", ["Max", "max_smith", "/Users/msmith", "Smith"]),
            ("𠮷田 太郎", ["𠮷田太郎", "𠮷田"]),
        ]
    )
    # The characters of names are written as X in `expected`, which is edited in step with the session.
    session, expected = SessionBuilder(), SessionBuilder()

    def write(text, is_name, how):
        for builder, written in ((session, text), (expected, "X" * len(to_units(text)) if is_name else text)):
            if how == "paste":
                builder.edits(written, "paste")
            else:
                for piece in text:
                    builder.edits("X" * len(to_units(piece)) if written != text else piece)

    for number in range(12):
        ways = ["type", "paste"]
        write(
            chance.choice(["List[int] 😀", "max(lines)", "MaxHeap", "Joseph = Link"]) + f" #{number}: ",
            False,
            chance.choice(ways),
        )
        spelling = chance.choice(spellings)
        if spelling.startswith("/Users/"):
            write("/Users/", False, "type")
            spelling = spelling.removeprefix("/Users/")
        cut = chance.randrange(len(spelling))
        write(spelling[:cut], True, "type")
        if chance.random() < 0.3:
            # They leave the name half written, and come back to it.
            path = session.path
            for builder in (session, expected):
                builder.opens("notes.txt").moves_to_end().edits("elsewhere\n").opens(path).moves_to_end()
        write(spelling[cut:], True, chance.choice(ways))
        if chance.random() < 0.4:
            for piece in reversed(spelling):
                session.edits("", deleted=1)
                expected.edits("", deleted=len(to_units(piece)))
        write("\n", False, "type")

    facts = SessionFacts.of(session.record())
    masked = list(moments(facts, NameMask([name])))
    assert [text for text, _ in masked] == [
        text.replace("X", "•") for text, _ in moments(SessionFacts.of(expected.record()))
    ]
    assert [runs for _, runs in masked] == [runs for _, runs in moments(facts)]


def test_a_name_that_an_edit_in_its_middle_completes_is_hidden():
    session = SessionBuilder().types("# Gaxcia").replaces("x", "r").types("q")

    assert [text for text, _ in moments(SessionFacts.of(session.record()), NameMask(["Ana Garcia"]))][-1] == "# •••q•••"


def test_files_that_would_look_alike_stay_apart():
    assert mask_paths(NameMask(["Jose Ruiz"]), ["jose.py", "ruiz.py", "a.py"]) == {
        "jose.py": "••••.py",
        "ruiz.py": "•••• (2).py",
        "a.py": "a.py",
    }


@pytest.mark.slow
def test_no_name_reaches_the_browser_in_any_page_or_its_data(site):
    def story(session):
        session.opens("quillon.py").types("def area(width, height):\n    return width * height  # Qui")
        session.asks("I am Zoe Quillon", "x = 1  # Zoë", model="quillon-7b").pastes("llon wrote this by hand\n")
        session.types("# zq1990@mail.example").deletes("# zq1990@mail.example").saves()
        session.runs("cd /Users/coder7", 1, "zquillon" + "." * 7995).emit("ide", "quillon.noted")
        session.asks("x" * 134 + " Quillon", "Fine")

    admitted = join(site, invite(site, "Zoë Quillon", email="zq1990@mail.example")).json()
    deliver(site, admitted, story)
    submit(site, admitted, wait=True)
    page, other = f"/sessions/{admitted['session_id']}", site.new_session(candidate_id="Ifeoma Núñez")["id"]
    remark = "Zoe did better than ifeoma Nunez (in77@mail.example)"
    site.admin.post(f"/api/sessions/{other}/status", json={"status": "invalid", "reason": remark}).raise_for_status()
    site.admin.post(f"{page}/notes", data={"ms": 0, "text": remark}).raise_for_status()
    site.admin.post(f"{page}/decision", data={"decision": "approve", "note": remark}).raise_for_status()

    def leaks(address, headers):
        text = html.unescape(site.admin.get(address, headers=headers).raise_for_status().text)
        if data := re.search(r'<script id="recording"[^>]*>(.*?)</script>', text):
            text += "".join(step[5] for step in json.loads(data[1])["script"]["steps"])
        return set(re.findall(r"zo[eë]|\bqui(?!et)|llon|zq1990|coder7|ifeoma|n[uú][nñ]ez|in77", text.lower()))

    assert leaks(page, {}) >= {"zoe", "qui", "llon", "zq1990", "coder7", "ifeoma", "nunez", "in77"}
    for address in (
        *(page, f"{page}/replay", f"{page}/report", f"{page}/line?file=•••••••.py&number=2&ms=999999999"),
        *(f"/sessions/{other}", f"/compare?session={admitted['session_id']}&session={other}"),
        *("/sessions?view=all", "/sessions.csv", "/admin", "/invitations"),
    ):
        assert leaks(address, HIDDEN) == set(), address


def test_work_that_was_set_aside_is_masked_too(site):
    replaced = join(site, invite(site, "Xanthe Okonkwo")).json()
    current = join(site, renewed(site, "Xanthe Okonkwo")).json()
    unsent = SessionBuilder(replaced["session_id"], streams=["ide"]).opens("okonkwo.py").types("# Xanthe was here")
    assert (
        site.client(replaced["session_token"]).post("/api/events", json={"events": unsent.events()}).status_code == 410
    )
    deliver(site, current, lambda story: story.opens("adder.py").types("# later"))
    submit(site, current, wait=True)

    page = site.admin.get(f"/sessions/{current['session_id']}", headers=HIDDEN).text
    assert "# •••••• was here" in page
    assert not re.search("xanthe|okonkwo", page.lower())


def test_hiding_names_changes_no_sentence_or_figure(site, stories):
    def story(session):
        stories.corrects_an_answer(session)
        session.types("quillon = add(1, 2)\n").saves()

    page = f"/sessions/{site.scored(story, candidate_id='Quillon')}"
    shown, hidden = (
        re.search(
            r'''<div class="answer">.*<section id="player"''', re.sub(r"(?s)<template>.*?</template>", "", text), re.S
        )[0]
        for text in (site.admin.get(page).text, site.admin.get(page, headers=HIDDEN).text)
    )
    assert shown == hidden


def test_changing_a_decision_with_names_hidden_keeps_its_reason(site, stories):
    site.new_session(candidate_id="Ngozi Okafor")
    page = f"/sessions/{site.scored(stories.corrects_an_answer, candidate_id=f'Priya {uuid.uuid4().hex}')}"
    site.admin.post(f"{page}/decision", data={"decision": "approve", "note": "Priya beats Ngozi.\nAsk why."})
    shown = re.search(r'(?s)<textarea name="note"[^>]*>(.*?)</textarea>', site.admin.get(page, headers=HIDDEN).text)[1]

    def stored_after(note):
        site.admin.post(f"{page}/decision", data={"decision": "reject", "note": note}, headers=HIDDEN)
        return site.admin.get(f"/api{page}/decision").json()["note"]

    assert shown == "••••• beats •••••.\nAsk why."
    assert stored_after(shown) == "Priya beats Ngozi.\nAsk why."
    assert stored_after("No longer beats •••••.\nAsk why not.") == "No longer beats Ngozi.\nAsk why not."


def test_every_signal_and_flag_has_plain_words():
    assert signal_titles.GROUPS.keys() == {category.name for category in CATEGORIES}
    assert signal_titles.TITLES.keys() == {one.name for category in CATEGORIES for one in category.definitions}
    assert words.FLAGS.keys() == {check.__name__ for check, _ in CHECKS}
