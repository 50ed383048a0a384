"""Classifies changes (typing, paste, bulk and so on) and files (dependency, lock file, data)."""

import re
from typing import cast, get_args

from workprint.analysis.origins.tokens import without_whitespace
from workprint.analysis.replay.edits import EditKind
from workprint.analysis.timeline import CHANGED, Timeline
from workprint.contract.events import Payload

# Dictation and input methods commit a phrase or a sentence at once, but not a block of code.
MAX_PHRASE_CHARS, MAX_SENTENCE_CHARS, MAX_SENTENCE_LINES = 100, 300, 3
# If the recorder does not say how text was inserted, more than this many characters is taken as not typed.
MAX_UNLABELLED_TYPING_CHARS = 40
# A paste's clipboard event and its change lie this close together.
MAX_PASTE_GAP_MS, MAX_PASTE_GAP_EVENTS = 2_000, 8

_REPORTED = frozenset(get_args(EditKind)) - {"typing", "bulk"}
_DEPENDENCY = re.compile(
    r"(?:^|/)(?:node_modules|\.git|\.venv|site-packages|__pycache__|\.(?:mypy|pytest|ruff)_cache)/"
)
_DATA_FILE = re.compile(r"\.(?:txt|csv|tsv|jsonl?|log|out|dat|xml|svg|snap)$|(?:^|/)(?:htmlcov|coverage|dist|build)/")
_LOCK_FILE = re.compile(r"(?:\.lock|(?:^|/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum))$")


def is_dependency(path: str) -> bool:
    return bool(_DEPENDENCY.search(path))


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.search(path))


def is_data_file(path: str) -> bool:
    return bool(_DATA_FILE.search(path))


def inserted_texts(payload: Payload) -> list[str]:
    return [change.text for change in payload.changes] if payload.changes else [payload.inserted_text or ""]


def edit_kind(payload: Payload) -> EditKind:
    if payload.change_source in _REPORTED:
        return cast("EditKind", payload.change_source)
    # With several cursors the same text is inserted at each, so judge by one insertion and not by their sum.
    text = max(inserted_texts(payload), key=len)
    size = len(without_whitespace(text)) if text or payload.changes else payload.inserted_chars or 0
    if payload.change_source != "typing":
        return "typing" if size <= MAX_UNLABELLED_TYPING_CHARS else "bulk"
    sentence = size <= MAX_SENTENCE_CHARS and text.strip().count("\n") < MAX_SENTENCE_LINES
    # A recorder that sends no offsets may gather many keystrokes into one event.
    return "typing" if size <= MAX_PHRASE_CHARS or sentence or not payload.changes else "bulk"


def may_move_text(payload: Payload, kind: EditKind) -> bool:
    """Whether this may be an editor command, such as moving a line, that is not reported as a paste."""
    plainly_typed = payload.change_source == "typing" and len(payload.changes or ()) <= 1
    return payload.change_source == "command" or (kind == "typing" and not plainly_typed)


def pair_pastes(timeline: Timeline) -> dict[int, int]:
    """For each paste that was reported twice, the position of its change and that of its clipboard event."""
    events, ms = timeline.events, timeline.ms
    pairs: dict[int, int] = {}
    for position in timeline.by_type.get("ide.clipboard.paste", ()):
        paste = events[position]
        near = range(max(0, position - MAX_PASTE_GAP_EVENTS), min(len(events), position + MAX_PASTE_GAP_EVENTS + 1))
        fits = [
            (events[other].payload.change_source != "paste", abs(ms[other] - ms[position]), other < position, other)
            for other in near
            if events[other].event_type == CHANGED
            and other not in pairs
            and abs(ms[other] - ms[position]) <= MAX_PASTE_GAP_MS
            and paste.path in (None, events[other].path)
            and _is_same_paste(paste.payload, events[other].payload)
        ]
        if fits:
            pairs[min(fits)[-1]] = position
    return pairs


def _is_same_paste(paste: Payload, change: Payload) -> bool:
    if change.change_source == "paste":
        return True
    if change.change_source in _REPORTED:
        return False
    texts = inserted_texts(change)
    if paste.pasted_text and any(texts):
        # The editor converts line ends and may indent what is pasted.
        return len(texts[0]) > 1 and without_whitespace(paste.pasted_text) == without_whitespace(texts[0])
    size = paste.pasted_chars or len(paste.pasted_text or "")
    return size > 1 and size == (change.inserted_chars or len(texts[0]))
