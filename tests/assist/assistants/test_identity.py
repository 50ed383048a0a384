import shlex
import sys

import pytest

from workprint.assist.assistants.identity import choose, identify
from workprint.contract.errors import BadInput, NotFound

URL = "http://127.0.0.1:8000/v1"


def test_a_command_can_be_run_again_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my assistant.py").touch()
    words = choose(f"{shlex.quote(sys.executable)} 'my assistant.py' --fast").words
    assert words == (sys.executable, str(tmp_path / "my assistant.py"), "--fast")


def test_an_endpoints_digest_follows_its_weights_and_says_when_it_has_none(tmp_path):
    (tmp_path / "weights").write_text("first")
    served = choose(URL, "seer", model_files=[tmp_path])
    before = identify(served)
    (tmp_path / "weights").write_text("second")
    assert identify(served).digest != before.digest
    assert identify(choose(URL, "seer")).covers == "its name only"


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["orc"], "not a built-in assistant"),
        ([""], "not a built-in assistant"),
        (["python 'unclosed"], "not valid"),
        (["http://", "seer"], "needs a host"),
        (["http://127.0.0.1:99999/v1", "seer"], "valid port"),
        ([URL], "needs --model"),
        (["ocr", "seer"], "for an endpoint"),
        (["http://me:secret@127.0.0.1/v1", "seer"], "WORKPRINT_ASSISTANT_API_KEY"),
        ([URL, "seer", {}, [], 100], "built-in assistant only"),
    ],
)
def test_a_mistake_says_what_to_give(arguments, complaint):
    with pytest.raises(BadInput, match=complaint):
        choose(*arguments)


def test_missing_tesseract_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NotFound, match="tesseract-ocr"):
        identify(choose("ocr"))
