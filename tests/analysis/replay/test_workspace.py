"""The ways in which real editors and real files trip a recorder."""

import hashlib

import pytest

from tests.support.origins import COUNT_WORDS, MERGE, answer, origins, replayed
from workprint.analysis.facts import SessionFacts
from workprint.synthetic.builder import SessionBuilder


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def changes(session, text_after, *splices, change_source="typing"):
    listed = [{"offset": offset, "deleted": deleted, "text": text} for offset, deleted, text in splices]
    session.files["main.py"] = text_after
    return session.waits(1).emit(
        "ide", "ide.document.changed", "file:main.py", changes=listed, change_source=change_source
    )


def test_output_panes_and_commit_boxes_are_not_the_work():
    session = SessionBuilder().types("x")
    for ref in ("output:tasks", "git:main.py", "vscode-scm:input"):
        session.emit("ide", "ide.document.changed", ref, changes=[{"offset": 0, "text": MERGE}], change_source="paste")
    found = replayed(session)
    assert (list(found.files), len(found.edits), found.pastes) == (["main.py"], 1, [])


def test_emoji_dead_keys_and_crlf_keep_their_offsets():
    session = SessionBuilder(files={"main.py": "# 😀\r\n"}).types("caf´").edits("é", deleted=1).types(" = '🎉'")
    session.edits("\r\n").pastes("'𝔘nseen'").moves_after("😀").types("!").saves()
    assert origins(session) == {"starter": "# 😀\r\n", "typed": "!café = '🎉'\r\n", "external pasted": "'𝔘nseen'"}


def test_lost_edits_are_not_from_outside_when_a_reopened_window_shows_them_first():
    session = SessionBuilder(files={"main.py": "# start\n"}).types("x\n")
    text = f"# start\nx\n{MERGE}"
    session.waits(60).emit("ide", "ide.document.opened", "file:main.py", text=text)
    session.waits(60).emit("ide", "ide.snapshot", "file:main.py", content=text, resent=True)
    counts = replayed(session).files["main.py"].result.chars_by_origin
    assert (counts["starter"], counts["typed"]) == (len("# start\n"), len(f"x\n{MERGE}"))


def test_a_file_that_is_resent_in_pieces_is_one_text_and_no_new_revision():
    session = SessionBuilder(files={"main.py": "# start\n"}).types(MERGE).saves()
    text = session.text
    session.waits(1).emit("ide", "ide.snapshot", "file:main.py", content=text[:30], resent=True)
    for start in range(30, len(text), 30):
        session.waits(0.01).emit("desktop", "session.heartbeat", "session")
        piece = [{"offset": start, "text": text[start : start + 30]}]
        session.emit("ide", "ide.document.changed", "file:main.py", changes=piece, change_source="disk", resent=True)
    facts = SessionFacts.of(session.record())
    assert (facts.replay.files["main.py"].text, facts.replay.drifts, len(facts.revisions)) == (text, [], 1)


def test_a_resent_piece_whose_beginning_never_came_changes_nothing():
    session = SessionBuilder().types(MERGE)
    piece = [{"offset": 30, "text": MERGE[30:]}]
    session.emit("ide", "ide.document.changed", "file:main.py", changes=piece, change_source="disk", resent=True)
    assert replayed(session).files["main.py"].text == MERGE


def test_several_cursors_type_at_once():
    session = changes(
        SessionBuilder(files={"main.py": "a\nb\nc\n"}), "# a\n# b\n# c\n", *[(n, 0, "# ") for n in (4, 2, 0)]
    )
    assert origins(session.saves()) == {"typed": "# # # ", "starter": "a\nb\nc\n"}
    assert replayed(session).pastes == []


def test_hashes_of_the_bytes_on_disk_may_hold_a_byte_order_mark_and_crlf():
    session = SessionBuilder(files={"main.py": "", "other.py": "\ufeffx = 1\r\n"})
    session.emit("ide", "ide.document.opened", "file:other.py", text="x = 1\n")
    session.emit("ide", "ide.document.saved", "file:other.py", sha256=sha256("\ufeffx = 1\n"))
    result = replayed(session).files["other.py"].result
    assert (result.replay, result.chars_by_origin["starter"]) == ("exact", 6)


def test_a_file_copied_in_later_is_not_starter():
    session = SessionBuilder()
    session.files["late.py"] = MERGE
    assert origins(session.opens("late.py"), "late.py") == {"external": MERGE}


def test_a_restart_does_not_make_starter_of_what_was_copied_in_meanwhile():
    session = SessionBuilder().types(COUNT_WORDS).restarts(crashed=True)
    session.files["late.py"] = MERGE
    session.emit("ide", "ide.workspace.opened", files={path: sha256(text) for path, text in session.files.items()})
    assert origins(session.opens("late.py"), "late.py") == {"external": MERGE}
    assert origins(session) == {"typed": COUNT_WORDS}


@pytest.mark.parametrize(("old", "new", "path"), [("src/a.py", "b.py", "b.py"), ("src", "lib", "lib/a.py")])
def test_a_file_or_folder_is_renamed(old, new, path):
    session = SessionBuilder(files={"src/a.py": "# start\n"}).types(COUNT_WORDS)
    session.emit("ide", "ide.file.renamed", f"file:{old}", to=new).files[path] = session.text
    assert origins(session.opens(path).types("x"), path) == {"starter": "# start\n", "typed": COUNT_WORDS + "x"}
    assert list(replayed(session).files) == [path]


def test_a_file_is_deleted_and_made_again_elsewhere():
    session = SessionBuilder().types(COUNT_WORDS).asks("Merge?", answer(MERGE)).pastes(MERGE)
    session.emit("ide", "ide.file.deleted", "file:main.py").files["new.py"] = session.text
    session.emit("ide", "ide.file.created", "file:new.py", text=session.text)
    assert origins(session, "new.py") == {"typed": COUNT_WORDS, "ai pasted": MERGE}
    assert list(replayed(session).files) == ["new.py"]


def test_git_stash_and_pop_keep_every_origin():
    starter = "import sys\nLIMIT = 1\n"
    session = SessionBuilder(files={"main.py": starter}).types(COUNT_WORDS).asks("Merge?", answer(MERGE)).pastes(MERGE)
    facts = session.moves_after("LIMIT = 1").types("00").text
    found = origins(session.overwrites(starter).waits(60).overwrites(facts))
    assert found == {"starter": starter, "typed": "00" + COUNT_WORDS, "ai pasted": MERGE}


def test_npm_install_adds_nothing_to_the_work():
    session = SessionBuilder().types("x")
    for number in range(2000):
        session.emit("ide", "ide.file.created", f"file:node_modules/p{number}/index.js", text=f"exports.n = {number}")
    found = replayed(session.emit("ide", "ide.file.created", "file:package-lock.json", text='{"packages": {}}'))
    assert (list(found.files), found.ignored_files, found.taken_texts) == (["main.py", "package-lock.json"], 2000, [])


@pytest.mark.parametrize("text", ["\x89PNG\0\0\0IHDR", "1,2\n" * 1_100_000], ids=["binary", "large"])
def test_a_binary_or_huge_file_is_listed_but_not_traced(text):
    found = replayed(SessionBuilder().emit("ide", "ide.file.created", "file:data", text=text))
    result = found.files["data"].result
    assert (result.replay, result.sha256, found.taken_texts) == ("unavailable", sha256(text), [])


def test_what_the_program_writes_is_not_from_outside():
    session = SessionBuilder().runs("python main.py > out.txt")
    session.files["out.txt"] = "the 12\nand 7\n" * 20
    session.emit("ide", "ide.file.created", "file:out.txt", text=session.files["out.txt"])
    assert list(origins(session, "out.txt")) == ["tool"]


def test_a_second_window_reloads_what_the_first_saved():
    session = SessionBuilder().types(COUNT_WORDS).saves()
    events = session.events(end=False)
    opened, saved = (next(e for e in events if e["event_type"].endswith(name)) for name in ("t.opened", "saved"))
    reload = {"changes": [{"offset": 0, "deleted": 0, "text": COUNT_WORDS}], "change_source": "disk"}
    session._events += [
        {**opened, "stream_id": "second", "sequence_no": 1},
        {**saved, "stream_id": "second", "sequence_no": 2, "event_type": "ide.document.changed", "payload": reload},
    ]
    assert origins(session.types("x").saves()) == {"typed": COUNT_WORDS + "x"}


def test_lost_keystrokes_drift_and_a_snapshot_resyncs_without_blame():
    session = SessionBuilder().types(COUNT_WORDS)
    session.files["main.py"] = COUNT_WORDS.replace("lower()", "casefold().strip()")
    session.saves().emit("ide", "ide.snapshot", "file:main.py", content=session.text)
    found = replayed(session.moves_to_end().types("x").saves())
    file = found.files["main.py"]
    assert (file.text, file.result.replay) == (session.text, "drifted")
    assert file.result.chars_by_origin["typed"] == len(session.text)
    assert [drift.resynced for drift in found.drifts] == [False, True]
    assert [(version.matches, version.text) for version in found.versions] == [
        (False, COUNT_WORDS),
        (True, session.text),
    ]


def test_an_offset_past_the_end_drifts():
    session = changes(SessionBuilder().types("ab"), "", (2**53, 2**53, "c"))
    file = replayed(session).files["main.py"]
    assert (file.text, file.result.replay) == ("abc", "drifted")


def test_changes_without_offsets_are_tallied():
    session = SessionBuilder().asks("Merge?", answer(MERGE))
    for payload in (
        {"inserted_text": COUNT_WORDS, "change_source": "typing"},
        {"inserted_text": MERGE, "change_source": "paste"},
        {"inserted_chars": 500, "change_source": "paste"},
    ):
        session.waits(5).emit("ide", "ide.document.changed", "file:main.py", **payload)
    result = replayed(session).files["main.py"].result
    assert (result.replay, result.spans) == ("unavailable", [])
    assert result.chars_by_origin == {
        "starter": 0,
        "typed": len(COUNT_WORDS),
        "ai": len(MERGE),
        "external": 500,
        "tool": 0,
    }


@pytest.mark.parametrize("size", [1, 30])
def test_keystrokes_with_only_a_count_and_no_word_on_how_they_came_are_typed(size):
    session = SessionBuilder()
    for _ in range(20):
        session.waits(1).emit("ide", "ide.document.changed", "file:main.py", inserted_chars=size)
    chars = replayed(session).files["main.py"].result.chars_by_origin
    assert (chars["typed"], chars["external"]) == (20 * size, 0)


def test_a_paste_counts_once_however_it_is_reported():
    session = SessionBuilder().pastes("both ways").waits(9).edits("as a change", "paste").waits(9)
    session.emit("ide", "ide.clipboard.paste", "file:main.py", pasted_text="word\n").edits("word\r\n", "typing")
    session.waits(9).emit("ide", "ide.clipboard.paste", "file:main.py", pasted_chars=70)
    assert [paste.chars for paste in replayed(session).pastes] == [9, 11, 6, 70]
    assert list(origins(session)) == ["external pasted"]
