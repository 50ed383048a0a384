"""The files of a task, or of a candidate's work."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from msgspec import Struct

FileMode = Literal["file", "executable", "link"]


class File(Struct, frozen=True, omit_defaults=True):
    """A file's bytes, or the path that a link points to."""

    data: bytes
    mode: FileMode = "file"


# Ordinary UTF-8 text is a plain string. Binary files, executables and links are a `File`.
Content: TypeAlias = str | File
Files: TypeAlias = Mapping[str, Content]
