"""Reads a form that includes one uploaded file."""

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
