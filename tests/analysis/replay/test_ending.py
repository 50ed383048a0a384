"""The ending says what the final files are, and counters say in which order the edits were made."""

import hashlib
from datetime import timedelta

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from workprint.analysis.replay import replay
from workprint.analysis.replay.ending import final_files
from workprint.analysis.score import analyse
from workprint.analysis.set_aside import set_aside_files
from workprint.analysis.timeline import build_timeline
from workprint.contract.records import Record
from workprint.synthetic.builder import SessionBuilder

STARTER = {"main.py": "total = 0\n", "unopened.py": "x = 1\n"}


def session():
    return SessionBuilder(files=STARTER, streams=["ide"])


def submits(built, files, *, withheld=()):
    for path, text in files.items():
        if text != STARTER.get(path) and path not in withheld:
            for piece in (text[:4], text[4:]):
                built.emit("ide", "ide.file.submitted", f"file:{path}", text=piece)
    hashes = {path: hashlib.sha256(text.encode()).hexdigest() for path, text in files.items()}
    return built.emit("ide", "ide.workspace.submitted", files=hashes)


def files_of(record, starter=STARTER):
    timeline = build_timeline(record)
    return final_files(timeline, replay(timeline), starter)


def test_an_ending_that_agrees_with_the_replay_changes_nothing():
    plain, ended = session().types("total += 1\n"), session().types("total += 1\n")
    submits(ended, ended.files)

    with_ending, without = analyse(ended.record()), analyse(plain.record())

    assert (with_ending.files, with_ending.integrity) == (without.files, without.integrity)


def test_where_the_replay_disagrees_the_ending_is_tested_and_the_replay_is_repaired_and_marked():
    final = {"main.py": "total = 0\nreturn owed\n", "new.py": "lost = True\n"}
    record = submits(session().types("return oweded\n").opens("gone.py").types("y"), final).record()

    result = analyse(record)

    assert files_of(record) == final
    assert {path: (file.replay, file.chars_by_origin["external"]) for path, file in result.files.items()} == {
        "main.py": ("drifted", 0),
        "new.py": ("drifted", 0),
    }
    assert result.integrity.verdict == "clean"
    assert any("lost edits to main.py and new.py" in note for note in result.integrity.notes)


def test_a_final_text_that_never_arrived_is_flagged_unless_the_replay_has_it():
    built = session().types("a = 1\n")
    agreeing = submits(built, built.files, withheld=["main.py"]).record()
    differing = submits(session().types("a"), STARTER | {"main.py": "other"}, withheld=["main.py"]).record()

    assert analyse(agreeing).integrity.flags == []
    assert "main.py never arrived whole" in analyse(differing).integrity.findings[0].fact


def test_work_after_an_ending_counts():
    built = session().types("a")
    record = submits(built, dict(built.files)).restarts().types("b").record()

    assert files_of(record)["main.py"] == "total = 0\nab"


def test_a_starter_file_that_the_recorder_never_listed_is_still_tested():
    built = session().types("a")

    assert "ignored.bin" in files_of(submits(built, built.files).record(), STARTER | {"ignored.bin": ""})


def test_so_is_one_that_only_a_recorder_from_before_an_upgrade_listed():
    built = SessionBuilder(files=STARTER | {"sample.log": "x"}, streams=["ide"]).types("a")
    recorded = {path: built.files[path] for path in STARTER}
    built.emit("ide", "ide.workspace.opened", files=dict.fromkeys(recorded, "0" * 64))

    assert files_of(submits(built, recorded).record(), STARTER | {"sample.log": "x"})["sample.log"] == "x"


def counted(events, client_no=0):
    return [replace(event, order=(client_no, number)) for number, event in enumerate(events)]


@settings(max_examples=40)
@given(st.lists(st.integers(-7200, 7200), min_size=4, max_size=4))
def test_counters_order_the_streams_whatever_their_clocks_say(seconds_wrong):
    built = session().types("return owed").restarts().replaces("owed", "due").restarts().types("!").restarts()
    events = counted(built.types("?").record().events)
    wrong = dict(zip(dict.fromkeys(event.stream_id for event in events), seconds_wrong, strict=True))
    events = [replace(one, timestamp_utc=one.timestamp_utc + timedelta(seconds=wrong[one.stream_id])) for one in events]

    timeline = build_timeline(Record(events=events))

    assert timeline.events == events
    assert timeline.ms == sorted(timeline.ms)


def test_two_windows_that_take_turns_are_ordered_by_their_shared_counter():
    events = counted(session().types("abcdef").record().events)
    early = timedelta(seconds=4)
    windows = [
        replace(
            event, stream_id=f"window-{n % 2}", sequence_no=n // 2, timestamp_utc=event.timestamp_utc - n % 2 * early
        )
        for n, event in enumerate(events)
    ]

    assert build_timeline(Record(events=windows)).events == windows


def test_a_replaced_clients_files_are_rebuilt_as_it_had_them():
    first = counted(session().types("sent, unsent").record().events)
    second = SessionBuilder(files={"main.py": "total = 0\nsent"}, streams=["ide"]).types(" elsewhere").record().events
    second = counted([replace(event, stream_id="second") for event in second], client_no=1)
    record = Record(events=[*first[:6], *second], set_aside=first[4:])

    assert files_of(record)["main.py"] == "total = 0\nsent elsewhere"
    assert set_aside_files(record) == [("main.py", "total = 0\nsent, unsent")]
    assert any(note.startswith("8 edits came") for note in analyse(record).integrity.notes)
