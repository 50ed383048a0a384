import msgspec
import pytest
from sqlalchemy import update

from tests.support.hiring import SOLUTION, TASK, invite, join, zipped
from workprint.store.tables.hiring import tasks
from workprint.tasks.files import read_zip
from workprint.tasks.reading import read_task

CLEAN = read_task(read_zip(zipped(TASK)))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (".env", "KEY=sk-1"),
        ("config/Prod.env", "KEY=sk-1"),
        ("adder.py.orig", "# nearly\n" + SOLUTION),
        ("adder.py.bak", "# nearly\n" + SOLUTION),
        ("adder.py~", "# nearly\n" + SOLUTION),
        ("#adder.py#", "# nearly\n" + SOLUTION),
        (".adder.py.swp", b"b0VIM\0\xff"),
        (".aider.chat.history.md", SOLUTION + "?"),
        ("dist/adder.min.js", "solved"),
        ("adder copy.py", SOLUTION),
        ("answers/adder.py", SOLUTION),
    ],
)
def test_a_secret_or_a_copy_is_left_out_and_named(path, content):
    task = read_task(read_zip(zipped(TASK | {f"starter/{path}": content})))
    assert (task.starter, task.left_out) == (CLEAN.starter, [f"starter/{path}"])


@pytest.mark.parametrize("path", [".history/adder_1.py", ".claude/notes.log", "venv/lib/six.py", ".ssh/config"])
def test_a_tools_folder_is_not_read(path):
    assert read_task(read_zip(zipped(TASK | {f"starter/{path}": "x"}))) == CLEAN


@pytest.mark.parametrize("path", ["logs/access.log", "package-lock.json", ".gitignore", "src/target/__init__.py"])
def test_what_a_task_may_need_is_kept(path):
    assert read_task(read_zip(zipped(TASK | {f"starter/{path}": "x"}))).starter[path] == "x"


def test_a_task_that_was_stored_with_them_gives_them_to_no_candidate(server):
    link = invite(server, task=TASK | {"task.toml": TASK["task.toml"].replace('"adder"', '"stored-with-secrets"')})
    stored = msgspec.structs.replace(CLEAN, starter=CLEAN.starter | {".env": "KEY=sk-1", "adder.py.orig": SOLUTION})
    with server.installation.db.write() as connection:
        connection.execute(update(tasks).filter_by(id="stored-with-secrets").values(task=stored))
    for resumed in (False, True):
        admitted = join(server, link, claim="x" * 20).json()
        assert (admitted["resumed"], admitted["files"], admitted["starter"]) == (resumed, CLEAN.starter, CLEAN.starter)
    own_record = server.client(admitted["session_token"]).get(f"/api/sessions/{admitted['session_id']}/own-record")
    assert own_record.json()["files"] == CLEAN.starter
    assert "starter/.env, starter/adder.py.orig" in server.admin.get("/tasks/stored-with-secrets").text
