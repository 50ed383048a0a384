"""Serves the console's static files: styles, scripts and fonts."""

import re
import zlib

from litestar import Response, get
from litestar.params import FromPath

from workprint.accounts.principals import Access
from workprint.console.rendering import STATIC
from workprint.contract.errors import NotFound
from workprint.contract.media_types import MEDIA_TYPES
from workprint.server.requests import AppRequest

_NAME = re.compile(rf"(?:/[\w-]{{1,80}}){{1,6}}\.({'|'.join(MEDIA_TYPES)})", re.ASCII)


@get("/static/{name:path}", access=Access.OPEN, sync_to_thread=True)
def static_file(request: AppRequest, name: FromPath[str]) -> Response[bytes]:
    known = _NAME.fullmatch(name)
    if not known or not (file := STATIC / name[1:]).is_file():
        raise NotFound("There is no such file.")
    content = file.read_bytes()
    headers = {"ETag": f'"{zlib.crc32(content):x}"', "Cache-Control": "no-cache"}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(b"", status_code=304, headers=headers)
    return Response(content, media_type=MEDIA_TYPES[known[1]], headers=headers)


ROUTES = [static_file]
