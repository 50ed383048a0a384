"""The parts of the extension that need no editor, run in Node."""

import hashlib
import json
import subprocess
import time
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.origins import origins
from tests.support.parts import program
from tests.support.recordings import spooled
from workprint.analysis.replay import replay
from workprint.analysis.timeline import build_timeline
from workprint.contract.errors import BadInput
from workprint.contract.reading import read_record
from workprint.recorder.editor import EXTENSION
from workprint.recorder.editor.edit_log import create_edit_log, next_position, read_edit_log
from workprint.recorder.editor.ending import read_final_files, report_differences, submit_files
from workprint.recorder.editor.unsaved import save_unsaved
from workprint.recorder.editor.workspace import CHOSEN_FOLDER_LIMITS, LIMITS, list_files, read_starters
from workprint.recorder.spool import SpoolStream
from workprint.synthetic.builder import SessionBuilder


def node(*arguments, given):
    done = subprocess.run([program("node"), *arguments], input=msgspec.json.encode(given), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout or "null")


def evaluate(module, expression, given):
    """The expression's value, with the module as `it` and the data as `given`."""
    setup = f"const it = require({json.dumps(str(EXTENSION / module))}), given = JSON.parse(fs.readFileSync(0));"
    return node("-e", f"{setup} console.log(JSON.stringify({expression}))", given=given)


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def texts_in_both_languages(root, known=()):
    reading = "new it.Workspace(given.root, given.limits)"
    listing = f"{reading}.list(new Map(given.known.map((path) => [path])))"
    pairs = f"{listing}.map((path) => [path, {reading}.read(path, fs.statSync(`${{given.root}}/${{path}}`).size)])"
    texts = dict(evaluate("workspace", pairs, {"root": str(root), "limits": LIMITS, "known": list(known)}))
    assert sorted(list_files(root, known)) == sorted(texts)
    return {path: text for path, text in texts.items() if text is not None}


STEP = st.tuples(
    st.sampled_from(["type", "type", "type", "save", "revert", "close", "write", "remove", "move", "look", "crash"]),
    st.integers(0, 1),
    st.sampled_from(["a.py", "a.py", "b.py", "c.py"]),
    st.integers(0, 12),
    st.sampled_from(["x", "😀", "\n", "é = 1\n", "\r\n"]),
)


def play(folder, steps):
    root, spool, edit_log = folder / "work", folder / "spool", folder / "ledger"
    write(root, {"a.py": "first = 1\nsecond = 2\n", "b.py": ""})
    spool.mkdir()
    create_edit_log(edit_log, starters := read_starters(root))
    paths = {"extension": str(EXTENSION), "root": str(root), "spool": str(spool), "ledger": str(edit_log)}
    node(Path(__file__).with_name("windows.js"), given={**paths, "limits": LIMITS, "steps": steps})
    recorded = read_edit_log(edit_log)
    final = read_final_files(recorded, root, save_unsaved(recorded, root, cut_short=False))
    stream = SpoolStream(spool, "session", "ide", at=time.time() - 3600, order=(0, next_position(edit_log)))
    report_differences(stream, recorded, final)
    submit_files(stream, final, starters)
    return root, spool, starters


@pytest.mark.parametrize(
    ("afterwards", "on_disk"), [("crash", "unsaved"), ("close", ""), ("revert", ""), ("write", "by another program")]
)
def test_unsaved_edits_are_kept_at_the_end_unless_discarded_or_overtaken(tmp_path, afterwards, on_disk):
    root, _, _ = play(tmp_path, [("type", 0, "b.py", 0, "unsaved"), (afterwards, 0, "b.py", 0, "by another program")])
    assert (root / "b.py").read_text() == on_disk


def test_a_save_that_was_a_few_keys_behind_does_not_overtake_them(tmp_path):
    steps = [("type", 0, "b.py", 0, "one"), ("type", 0, "b.py", 3, " two"), ("write", 0, "b.py", 0, "one")]
    root, _, _ = play(tmp_path, steps)
    assert {path.name: path.read_text() for path in root.glob("b.py*")} == {"b.py": "one two"}


def test_edits_made_after_another_program_wrote_the_file_win_and_its_text_is_kept_beside_them(tmp_path):
    steps = [("type", 0, "b.py", 0, "mine"), ("write", 0, "b.py", 0, "an agent's"), ("type", 0, "b.py", 4, " still")]
    root, _, _ = play(tmp_path, steps)
    assert ((root / "b.py").read_text(), (root / "b.py~").read_text()) == ("mine still", "an agent's")


@settings(max_examples=30)
@given(st.lists(STEP, min_size=10, max_size=40))
@pytest.mark.slow
def test_whatever_two_windows_and_the_disk_do_replay_never_drifts_and_ends_as_the_disk(tmp_path_factory, steps):
    root, spool, starters = play(tmp_path_factory.mktemp("windows"), steps)
    events = spooled(spool)
    replayed = replay(build_timeline(read_record(json.dumps(events).encode())))
    touched = {event["artifact_ref"] for event in events}
    untouched = {path: text for path, text in starters.items() if f"file:{path}" not in touched}
    assert replayed.drifts == []
    assert untouched | {
        path: file.text for path, file in replayed.files.items() if file.text is not None
    } == read_starters(root)
    (opened,) = spooled(spool, "ide.workspace.opened")
    assert opened["payload"]["files"]["b.py"] == hashlib.sha256().hexdigest()


def test_the_extension_and_the_controller_ignore_what_git_ignores(tmp_path):
    rules = [
        *("# a comment", "*.out", "!keep.out", "/top.txt", "built/", "docs/**/draft*", "**/deep", "a?c", "[x-z]1"),
        *("[!a]2", r"\#hash", "spaced   ", "inside/**", "mid/*.md", "é*", "!built/back.txt", "odd[", "a+b(c)", "!"),
    ]
    names = [
        "a.out",
        "keep.out",
        "top.txt",
        "built/back.txt",
        "built.txt",
        "docs/draft1",
        "docs/x/y/draft2",
        "docs/final",
    ]
    names += ["deep/f", "abc", "ac", "y1", "w1", "a2", "b2", "#hash", "spaced", "inside/x/y", "mid/a.md", "mid/x/a.md"]
    names += ["été", "a+b(c)", "own.py"]
    write(tmp_path, {prefix + name: "" for prefix in ("", "sub/") for name in names})
    write(tmp_path, {".gitignore": "\ufeff" + "\r\n".join(rules), "sub/.gitignore": "!a.out\n/own.py\n"})
    listing = "git init -q && git -c core.excludesFile= ls-files -z --others --exclude-standard"
    by_git = subprocess.check_output(listing, shell=True, cwd=tmp_path, text=True).split("\0")[:-1]

    assert sorted(texts_in_both_languages(tmp_path)) == sorted(by_git)
    assert "sub/a.out" in by_git and "a.out" not in by_git


def test_both_read_a_file_as_the_editor_does_and_leave_out_the_same_ones(tmp_path):
    kept = {
        "bom.py": b"\xef\xbb\xbfx\r\n",
        "wide.txt": "é😀".encode("utf-16"),
        "latin.py": b"caf\xe9",
        "a\u00a0b.py": b"1",
    }
    secret = [".env", "app/.ENV.local", "key.pem", "any-name/pyvenv.cfg", "any-name/lib/x.py", "node_modules/x.js"]
    write(tmp_path, kept | dict.fromkeys(secret, "secret") | {"a.bin": b"\0", "big.txt": "x" * (LIMITS.file_bytes + 1)})
    write(tmp_path, {".gitignore": "!.env"})
    (tmp_path / "link.py").symlink_to(tmp_path / ".env")

    expected = {
        "bom.py": "x\r\n",
        "wide.txt": "é😀",
        "latin.py": "caf\ufffd",
        "a\u00a0b.py": "1",
        ".gitignore": "!.env",
    }
    assert texts_in_both_languages(tmp_path) == read_starters(tmp_path) == expected


def test_a_flood_of_new_files_is_left_out_and_the_work_beside_it_is_not(tmp_path):
    flood = range(LIMITS.flood + 2)
    write(
        tmp_path, {f"vendored/{number}/x.js": "" for number in flood} | {f"data/{number}.csv": "" for number in flood}
    )
    write(tmp_path, {"main.py": "", "pkg/new.py": ""})
    assert texts_in_both_languages(tmp_path, known=["data/0.csv"]).keys() == {"main.py", "pkg/new.py", "data/0.csv"}


def test_a_folder_that_is_no_project_is_refused(tmp_path):
    write(tmp_path, dict.fromkeys(map(str, range(CHOSEN_FOLDER_LIMITS.files + 1)), ""))
    with pytest.raises(BadInput, match="more than 5,000 files"):
        read_starters(tmp_path)


def test_secrets_are_taken_out_and_ordinary_output_is_not():
    secret = "hunter2hunter2hunter2"
    leaks = [
        *(f"export OPENAI_API_KEY={secret}", f"using sk-{secret}", f"postgres://me:{secret}@db/x", f"ghp_{secret}"),
        *(f'curl -H "Authorization: Bearer {secret}"', f"tool --password {secret}", f'{{"password": "{secret}"}}'),
        *(f"-----BEGIN RSA PRIVATE KEY-----\n{secret}\n-----END RSA PRIVATE KEY-----", f"$env:MY_TOKEN = '{secret}'"),
        "the session's token is known-value",
        f"-----BEGIN PRIVATE KEY-----\n{secret * 3}\n{secret}",
    ]
    ordinary = [
        "KeyError: 'word'",
        "assert sort_key == 3",
        "SyntaxError: Unexpected token: }",
        "FAILED test_key.py::test_a",
        "ValueError: expected -----BEGIN PRIVATE KEY-----\n1 failed",
    ]
    cleaned = evaluate("secrets", "given.map((text) => it.redact(text, ['known-value', 'word']))", leaks + ordinary)

    assert [text for text in cleaned if secret in text or "known-value" in text] == []
    assert cleaned[len(leaks) :] == ordinary


def test_an_editor_that_names_no_reasons_never_has_a_block_taken_for_typing():
    edits = [{"contentChanges": [{"text": text}]} for text in ("a", "()", "\n    ", "", "return total")]
    sources = evaluate("change-source", "given.map((edit) => it.sourceOf(edit).change_source)", edits)
    assert sources == ["typing", "typing", "typing", "typing", "command"]


@pytest.mark.parametrize(
    ("kind", "text", "origin"),
    [
        ("type", "# Add up the readings for each meter, and skip any row where the installer replaced it", "typed"),
        ("type", "\n".join(letter * 100 for letter in "abc"), "typed"),
        ("type", "a" * 301, "external"),
        ("type", "\n".join(letter * 26 for letter in "abcd"), "external"),
        ("other", "a" * 65, "external"),
    ],
)
def test_what_is_typed_at_once_is_typing_up_to_a_sentence(kind, text, origin):
    reason = {"source": "cursor", "metadata": {"kind": kind, "detailedSource": "keyboard"}}
    edit = {"detailedReason": reason, "contentChanges": [{"text": text}]}
    source = evaluate("change-source", "it.sourceOf(given).change_source", edit)
    assert origins(SessionBuilder().edits(text, source)) == {origin: text}
