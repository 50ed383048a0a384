"""Text as editors and spreadsheets save it."""

import json

from workprint.contract.errors import BadInput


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
