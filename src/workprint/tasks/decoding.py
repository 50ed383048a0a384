"""Text as editors and spreadsheets save it."""

import json
import re

from workprint.contract.errors import BadInput
from workprint.contract.files import Content, File
from workprint.filetree import as_content

_CONTROL_CHARS = re.compile(r"[\x00-\x08\x0e-\x1a]")


def decode_text(data: bytes, what: str, advice: str = "Save it as UTF-8.") -> str:
    """Decodes UTF-8 or UTF-16, without its byte-order mark and with LF line ends.

    Older code pages are refused. Their bytes do not say which one they are, and a wrong guess would garble a name.
    """
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        if error.encoding != "utf-8" or b"\0" in data:
            raise BadInput(f"{what} is not text, or is cut off. {advice}") from None
        line = len(error.object[: error.end].splitlines())
        raise BadInput(f"{what} is not UTF-8: line {line} has a character in an older encoding. {advice}") from None
    if "\0" in text:
        raise BadInput(f"{what} is not text. {advice}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def decode_file(file: File) -> Content:
    """Text as `decode_text` gives it. Whatever is not clearly text keeps its exact bytes."""
    if file.mode == "link":
        return file
    try:
        text = decode_text(file.data, "The file")
    except BadInput:
        return file
    # Nearly any bytes can be read as UTF-16, but real source code in it is mostly ASCII.
    is_wide = not json.detect_encoding(file.data).startswith("utf-8")
    if _CONTROL_CHARS.search(text) or (is_wide and 2 * len(text.encode("ascii", "ignore")) < len(text)):
        return as_content(file)
    return text if file.mode == "file" else File(text.encode(), file.mode)
