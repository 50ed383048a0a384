"""Text as editors and spreadsheets save it."""

from workprint.contract.errors import BadInput

# Windows-1252 is what Excel's plain "CSV" is in the Americas and western Europe.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def saved_text(data: bytes, what: str) -> str:
    """Without its byte-order mark, and with LF line ends."""
    from charset_normalizer import from_bytes

    found = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    if found is None or "\0" in (text := str(found)):
        raise BadInput(f"{what} is not text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
