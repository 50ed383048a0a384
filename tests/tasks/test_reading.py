import io
import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.hiring import TASK, zipped
from workprint.contract.errors import BadInput, TooLarge
from workprint.contract.files import File
from workprint.filetree import as_file, write_tree
from workprint.tasks.decoding import decode_text
from workprint.tasks.files import read_path, read_zip
from workprint.tasks.reading import read_task, solved_files

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
ACCENTED = TASK | {"statement.md": "Add the café’s two bills.\n", "starter/données/é.txt": "naïve 😀\n"}


def from_zip(files):
    return read_task(read_zip(zipped(files)))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
    ],
)
def test_files_as_windows_saves_them_give_the_same_task(save):
    assert from_zip({name: save(text) for name, text in ACCENTED.items()}) == from_zip(ACCENTED)


def test_a_language_may_be_written_with_capitals():
    assert from_zip(TASK | {"task.toml": TASK["task.toml"].replace('"python"', '"Python"')}) == from_zip(TASK)


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert decode_text(text.encode(), "It") == text


def test_a_folder_and_each_systems_zip_of_it_give_the_same_task(tmp_path):
    littered = ACCENTED | {"starter/.DS_Store": "\0", "starter/__pycache__/a.pyc": "\0", "starter/._adder.py": "\0"}
    for name, text in littered.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    clean = from_zip(ACCENTED)
    assert read_task(read_path(tmp_path)) == read_task(read_path(tmp_path / "task.toml")) == clean
    assert from_zip({f"My task/{name}": text for name, text in littered.items()} | {"__MACOSX/task.toml": ""}) == clean
    assert from_zip({name.replace("/", "\\"): text for name, text in ACCENTED.items()}) == clean


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("starter/../../outside.py", "not a plain path"),
        ("/starter/absolute.py", "not a plain path"),
        ("starter/C:evil.py", "cannot be saved on Windows"),
        ("starter/aux.py", "cannot be saved on Windows"),
        ("starter/ADDER.py", "two files named"),
        ("starter/adder.py/inner.py", "same name as a file"),
    ],
)
def test_a_zip_with_a_bad_path_is_refused(name, message):
    with pytest.raises(BadInput, match=message):
        from_zip(TASK | {name: "x"})


def with_mode(name, mode):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = mode << 16
    return entry


def link(name):
    return with_mode(name, stat.S_IFLNK | 0o777)


def test_binary_files_execute_bits_and_links_are_kept_by_a_zip_and_by_a_folder(tmp_path):
    extra = {
        "starter/logo.png": PNG,
        with_mode("starter/run", 0o100755): "go\n",
        link("starter/docs/logo"): "../logo.png",
    }
    task = from_zip(TASK | extra | {"hidden/data.bin": b"\0\1"})
    assert task.starter["logo.png"] == File(PNG)
    assert task.starter["run"] == File(b"go\n", "executable")
    assert task.starter["docs/logo"] == File(b"../logo.png", "link")
    assert task.hidden_files == {"data.bin": File(b"\0\1")}
    write_tree(tmp_path, read_zip(zipped(TASK | extra | {"hidden/data.bin": b"\0\1"})))
    assert read_task(read_path(tmp_path)) == task


@given(st.binary())
def test_exact_files_keep_every_byte(data):
    task = from_zip(TASK | {"task.toml": TASK["task.toml"] + "exact_files = true", "starter/data": data})
    assert as_file(task.starter["data"]).data == data


@pytest.mark.parametrize(
    "links",
    [
        {"starter/link": "../solution/adder.py"},
        {"starter/link": "/etc/passwd"},
        {"starter/here": ".", "starter/link": "here/.."},
        {"starter/link": "link"},
        {"starter/link": "up/..", "solution/up": "."},
        {"hidden/link": ".."},
    ],
)
def test_a_link_that_leaves_its_folder_is_refused(links):
    with pytest.raises(BadInput, match="link is a link that loops, or leads out"):
        from_zip(TASK | {link(name): target for name, target in links.items()})


def test_a_solution_may_delete_files_and_a_task_may_have_none():
    task = from_zip(TASK | {"task.toml": TASK["task.toml"] + 'solution_deletes = ["test_adder.py"]'})
    assert solved_files(task) == {"adder.py": TASK["solution/adder.py"]}
    task = from_zip({name: text for name, text in TASK.items() if not name.startswith(("solution", "hidden"))})
    assert (task.solution, task.hidden, task.hidden_files) == ({}, [], {})


def test_a_zip_that_swells_is_refused(monkeypatch):
    monkeypatch.setattr("workprint.tasks.files.MAX_BYTES", 2**20)
    monkeypatch.setattr("workprint.tasks.files.MAX_FILES", 100)
    with pytest.raises(TooLarge):
        from_zip(TASK | {"starter/zeros": bytes(2**21)})
    with pytest.raises(TooLarge):
        from_zip(TASK | {f"starter/{number}": "" for number in range(101)})
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_BZIP2) as writing:
        writing.writestr("task.toml", "x")
    with pytest.raises(BadInput, match="unusual way"):
        read_zip(archive.getvalue())


@given(st.integers(0, len(zipped(TASK)) - 1), st.integers(1, 255))
def test_a_damaged_zip_is_refused_or_gives_no_wrong_text(place, flip):
    damaged = bytearray(zipped(TASK))
    damaged[place] ^= flip
    try:
        files = read_zip(bytes(damaged))
    except BadInput:
        return
    assert all(content.data.decode() == TASK[name] for name, content in files.items())


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"task.toml": TASK["task.toml"] + "minuets = 5"}, "task.toml is not valid: `minuets` is an unknown key"),
        ({"task.toml": TASK["task.toml"][:-9]}, "task.toml is not valid"),
        ({"statement.md": " \n"}, "statement.md is missing or empty"),
        ({"hidden.toml": TASK["hidden.toml"] * 2}, "2 tests named 'large numbers'"),
        ({"hidden.toml": '[[test]]\nname = "t"\ncommand = "true"\noutput = ""'}, "an `output` that is not empty"),
        ({"task.toml": TASK["task.toml"] + 'solution_deletes = ["gone.py"]'}, "'gone.py', which is not in starter/"),
        ({"statement.md": "Add\nthe café".encode("cp1252")}, "statement.md is not UTF-8: line 2 .* Save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(changed, message):
    with pytest.raises(BadInput, match=message):
        from_zip(TASK | changed)
