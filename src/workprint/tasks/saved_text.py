"""Text as editors and spreadsheets save it."""

import json
import re

from workprint.contract.errors import BadInput

# Not in western text, but in Cyrillic, Polish, damaged UTF-8 and so on when they are read as if they were.
_MISREAD = re.compile(r"[^\0-\x7f]{3}|[ÃÂ][^\0-\x7f]|[£¥³¹¿Ÿ‘‡ˆ][a-z]{2}|[a-z][£¥³¹Ÿ‘‡ˆ]")


def saved_text(data: bytes, what: str) -> str:
    """Without its byte-order mark, and with LF line ends."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        # Excel's plain "CSV", in the Americas and western Europe.
        text = data.decode("cp1252", "replace")
        if "\0" not in text and (_MISREAD.search(text) or "\ufffd" in text):
            raise BadInput(f"{what} is in an encoding that cannot be told for sure. Save it as UTF-8.") from None
    if "\0" in text:
        raise BadInput(f"{what} is not text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
