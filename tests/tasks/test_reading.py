import io
import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.hiring import TASK, zipped
from workprint.contract.errors import BadInput, TooLarge
from workprint.tasks.decoding import decode_text
from workprint.tasks.files import read_path, read_zip
from workprint.tasks.reading import read_task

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


def test_a_link_is_refused_and_not_followed(tmp_path):
    link = zipfile.ZipInfo("starter/link")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with pytest.raises(BadInput, match="is a link"):
        from_zip(TASK | {link: "../solution/adder.py"})
    (tmp_path / "link").symlink_to(tmp_path.parent)
    with pytest.raises(BadInput, match="is a link"):
        read_path(tmp_path)


def test_a_zip_that_swells_is_refused():
    with pytest.raises(TooLarge):
        from_zip(TASK | {"starter/zeros": bytes(20 * 2**20)})
    with pytest.raises(TooLarge):
        from_zip(TASK | {f"starter/{number}": "" for number in range(1001)})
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
    assert all(content.decode() == TASK[name] for name, content in files.items())


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"task.toml": TASK["task.toml"] + "minuets = 5"}, "task.toml is not valid: .*unknown field `minuets`"),
        ({"task.toml": TASK["task.toml"][:-9]}, "task.toml is not valid"),
        ({"statement.md": " \n"}, "statement.md is missing or empty"),
        ({"hidden.toml": TASK["hidden.toml"] * 2}, "2 tests named 'large numbers'"),
        ({"hidden.toml": '[[test]]\nname = "t"\ncommand = "true"\noutput = ""'}, "an `output` that is not empty"),
        ({"starter/logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"}, "starter/logo.png is not text"),
        ({"statement.md": "Add\nthe café".encode("cp1252")}, "statement.md is not UTF-8: line 2 .* Save it as UTF-8"),
    ],
)
def test_a_mistake_is_named(changed, message):
    with pytest.raises(BadInput, match=message):
        from_zip(TASK | changed)
