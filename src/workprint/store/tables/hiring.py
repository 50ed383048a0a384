"""Tasks, invitations and webhooks."""

from sqlalchemy import Boolean, Column, ForeignKey, ForeignKeyConstraint, Integer, LargeBinary, Table, Text, false

from workprint.contract.files import FileMode
from workprint.contract.invitations import NoticeSection
from workprint.contract.results import HiddenTests
from workprint.contract.tasks import Task, Terms
from workprint.store.schema import Json, Time, metadata, session_id

# A version never changes, so every candidate is judged by the tests that they were invited to.
tasks = Table(
    "tasks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("added_at", Time, nullable=False),
    # Copied from `task`, so that a list reads no files.
    Column("terms", Json(Terms), nullable=False),
    Column("hidden_tests", Integer, nullable=False),
    # Null where the task was added while the sandbox was off.
    Column("starter_passes", Integer),
    # Without its starter, which is in `starters`. A task from an earlier release still holds its own.
    Column("task", Json(Task), nullable=False),
    # The same in every version of a task.
    Column("archived", Boolean, nullable=False, server_default=false()),
)

starters = Table(
    "starters",
    metadata,
    Column("sha256", Text, primary_key=True),
    # By path, each file's mode and its key in `starter_files`.
    Column("listing", Json(dict[str, tuple[FileMode, str]]), nullable=False),
)

# Shared by all tasks and versions. `data` is compressed with Zstandard.
starter_files = Table(
    "starter_files",
    metadata,
    Column("sha256", Text, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# A task that is being added from the Tasks page. Any node can show how far it has got.
task_additions = Table(
    "task_additions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("label", Json(str), nullable=False),
    Column("actor", Text, nullable=False),
    Column("started_at", Time, nullable=False),
    Column("steps", Json(list[str]), nullable=False),
    # Without its starter, which is stored apart. Null once it has ended.
    Column("task", Json(Task)),
    # One of these two is set when it ends.
    Column("task_id", Text),
    Column("problem", Json(str)),
)

# It holds the candidate's name and address, so it is erased with their session.
invitations = Table(
    "invitations",
    metadata,
    Column("id", Text, primary_key=True),
    Column("code_sha256", Text, nullable=False, unique=True),
    Column("task_id", Text, nullable=False, index=True),
    Column("task_version", Integer, nullable=False),
    Column("candidate", Text, nullable=False),
    Column("email", Text),
    Column("extra_minutes", Integer, nullable=False),
    Column("created_at", Time, nullable=False, index=True),
    Column("expires_at", Time, nullable=False),
    Column("days", Integer, nullable=False, server_default="7"),
    Column("practice_runs", Integer, nullable=False),
    # Made for a task's author to try it.
    Column("is_trial", Boolean, nullable=False, server_default=false()),
    session_id(nullable=True),
    Column("claim_sha256", Text),
    Column("workplace", Text),
    # The words that the candidate agreed to, when their session was created.
    Column("notice", Json(list[NoticeSection])),
    ForeignKeyConstraint(["task_id", "task_version"], ["tasks.id", "tasks.version"]),
)

practice_runs = Table(
    "practice_runs",
    metadata,
    session_id(primary_key=True),
    Column("invitation_id", Text, ForeignKey("invitations.id", ondelete="SET NULL"), index=True),
    Column("claim_sha256", Text, nullable=False),
    Column("workplace", Text, nullable=False),
)

# Events that arrive late have a session scored again. Most change no file, and then the tests need not run again.
hidden_runs = Table(
    "hidden_runs",
    metadata,
    session_id(primary_key=True),
    Column("files_sha256", Text, primary_key=True),
    Column("outcome", Json(HiddenTests), nullable=False),
)

webhooks = Table(
    "webhooks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text, nullable=False),
    Column("secret", Text, nullable=False),
    Column("allow_private", Boolean, nullable=False),
    Column("created_at", Time, nullable=False),
)

webhook_messages = Table(
    "webhook_messages",
    metadata,
    Column("id", Text, primary_key=True),
    Column("webhook_id", Text, ForeignKey("webhooks.id", ondelete="CASCADE"), nullable=False, index=True),
    session_id(nullable=True),
    Column("type", Text, nullable=False),
    Column("created_at", Time, nullable=False, index=True),
    Column("state", Text, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("problem", Json(str)),
    Column("body", Text, nullable=False),
)
