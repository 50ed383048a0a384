"""Reads a form that includes one uploaded file."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from litestar.datastructures import UploadFile

from workprint.contract.errors import BadInput
from workprint.server.requests import AppRequest


async def read_upload(request: AppRequest) -> tuple[bytes, dict[str, str]]:
    """The file named `file`, and the form's other fields. The route's limit on its body bounds both."""
    form = await request.form()
    file = form.get("file")
    if not isinstance(file, UploadFile):
        raise BadInput("Choose a file first.")
    return await file.read(), {name: value for name, value in form.items() if isinstance(value, str)}


@asynccontextmanager
async def saved_upload(request: AppRequest) -> AsyncIterator[tuple[Path, str, dict[str, str]]]:
    """As `read_upload`, for a file that is too large to hold in memory: its path here, and its name at the sender."""
    form = await request.form()
    file = form.get("file")
    if not isinstance(file, UploadFile):
        raise BadInput("Choose a file first.")
    with tempfile.TemporaryDirectory(prefix="workprint-") as scratch:
        path = Path(scratch, "upload")
        with path.open("wb") as copy:
            await asyncio.to_thread(shutil.copyfileobj, file.file, copy)
        yield path, file.filename, {name: value for name, value in form.items() if isinstance(value, str)}
