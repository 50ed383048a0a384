"""Which of a task's files a candidate is sent at the start. They fetch the others when they need them."""

from collections.abc import Iterator, Mapping

import msgspec

from workprint.contract.errors import Conflict, NotFound
from workprint.contract.files import Content, Files
from workprint.contract.invitations import Admission, UnsentKind, Workplace
from workprint.contract.tasks import Task
from workprint.filetree import as_file, text_of
from workprint.hiring.assignments import assigned_task, changes_so_far
from workprint.server.installation import Installation
from workprint.sessions.lifecycle import is_open
from workprint.sessions.listing import get_session

# A starter whose text is within these is sent whole, so that all of it can be opened offline.
MAX_SENT_FILES = 1000
MAX_SENT_CHARS = 8 * 2**20
# The browser workspace fetches no file above this, since an edited file is recorded whole.
MAX_FETCHED_CHARS = 2**20


class Handout(msgspec.Struct):
    """The fields of `Admission` with these names."""

    files: dict[str, str]
    starter: dict[str, str]
    unsent: dict[str, UnsentKind]


def hand_out(task: Task, changes: Mapping[str, Content | None], workplace: Workplace) -> Handout:
    # Text has no execute bit, so `workprint join` takes executables from the starter's zip.
    texts = {
        path: text
        for path, content in task.starter.items()
        if (workplace == "browser" or isinstance(content, str)) and (text := text_of(content)) is not None
    }
    starter = {path: texts[path] for path in [*_first_paths(texts, task.statement), *changes] if path in texts}
    unchanged = {path: text for path, text in starter.items() if path not in changes}
    changed = {path: text for path, each in changes.items() if each is not None and (text := text_of(each)) is not None}
    unsent = {
        path: _kind(content, texts.get(path))
        for path, content in task.starter.items()
        if path not in starter and path not in changes
    }
    return Handout(unchanged | changed, starter, unsent)


def first_handout(installation: Installation, admission: Admission, workplace: Workplace) -> Handout:
    with installation.db.read() as connection:
        task = assigned_task(connection, get_session(connection, admission.session_id))
    return hand_out(task, {}, workplace) if task else Handout({}, {}, {})


def with_handout(admission: Admission, handout: Handout) -> Admission:
    return msgspec.structs.replace(admission, **msgspec.structs.asdict(handout))


def handout_so_far(installation: Installation, session_id: str, workplace: Workplace = "browser") -> Handout:
    """Replays the record, so it runs in a worker."""
    task, changes = changes_so_far(installation, session_id)
    if task is None:
        return Handout({path: text for path, text in changes.items() if isinstance(text, str)}, {}, {})
    return hand_out(task, changes, workplace)


def open_starter(installation: Installation, session_id: str) -> Files:
    with installation.db.read() as connection:
        session = get_session(connection, session_id)
        task = assigned_task(connection, session)
    if task is None or not is_open(session):
        raise Conflict("The task's files can be fetched only while its session is open.")
    return task.starter


def starter_text(installation: Installation, session_id: str, path: str) -> str:
    content = open_starter(installation, session_id).get(path)
    if content is None or (text := text_of(content)) is None:
        raise NotFound("The task has no text file with that name.")
    return text


def _first_paths(texts: Mapping[str, str], statement: str) -> Iterator[str]:
    """All of a small starter. Of a large one, the files that the statement names, the README and the ignore rules."""
    if len(texts) <= MAX_SENT_FILES and sum(map(len, texts.values())) <= MAX_SENT_CHARS:
        yield from texts
        return
    openable = [path for path, text in texts.items() if len(text) <= MAX_FETCHED_CHARS]
    ignore_rules = [path for path in openable if f"/{path}".endswith("/.gitignore")]
    named = [path for path in openable if path in statement or path.lower().startswith("readme")]
    chars_left = MAX_SENT_CHARS
    for path in [*(named or openable[:1]), *ignore_rules][:MAX_SENT_FILES]:
        if (chars_left := chars_left - len(texts[path])) >= 0:
            yield path


def _kind(content: Content, text: str | None) -> UnsentKind:
    if text is not None:
        return "text" if len(text) <= MAX_FETCHED_CHARS else "large"
    return "link" if as_file(content).mode == "link" else "binary"
