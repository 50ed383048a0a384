"""Keeps secrets out of the record. The model and the client still get them unchanged."""

import fnmatch
import re
from collections.abc import Iterable, Iterator
from typing import Any

from workprint.gateway.conversation import ChatRequest, ToolCall
from workprint.privacy.files import SECRET_FILE_PATTERNS
from workprint.privacy.secret_shapes import SECRET_SHAPES

MASK = "[secret]"
# A shorter value, such as "true" or a port, would blank ordinary words.
MIN_SECRET_CHARS = 6
# More than any settings file holds. The limit matters because each value costs a pass over every text.
MAX_KNOWN_SECRETS = 200
# The record refuses deeper JSON, and no tool takes any.
MAX_DEPTH = 20

_CERTAIN = [re.compile(shape, re.ASCII) for shape in (*SECRET_SHAPES.certain_secrets, r"()\bwp_[\w-]{43}")]
_LIKELY = [re.compile(shape, re.ASCII | re.IGNORECASE) for shape in SECRET_SHAPES.likely_secrets]
_SECRET_NAME = re.compile(SECRET_SHAPES.secret_word + "s?$", re.IGNORECASE)
_SECRET_FILE = re.compile("|".join(map(fnmatch.translate, SECRET_FILE_PATTERNS)))
# Matches each name in a path. A folder's name includes its trailing slash.
_FILE_NAME = re.compile(r"[\w.-]+/?")
# Property accesses such as `process.env` and `item.key`, which would otherwise be taken for secret files' names.
_MEMBER = re.compile(r"\b(?:process|meta|self|this)\.env\b|\.key\b")
_SETTING = re.compile(r"""(?<![\w.-])([\w.-]{1,80})["']?(?: ?=|:) ?["']?([^\s"'\\,;()]{1,500}+)(?![^\s"'\\,;])""")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])")
_EXAMPLE_FILE = re.compile(r"\.env(?:\.\w{1,20})?\.(?:example|sample|template|dist)\b|\b(?:example|sample)\.env\b")
# Placeholder values. They are no secret even in a real .env, and masking them would blank ordinary words in code.
_STOCK_VALUES = frozenset(
    """
    password passwd secret changeme example default placeholder development testing postgres sqlite3 base64 sha256
    sha384 sha512 argon2
    """.split()
)


class SecretMasker:
    """Masks secrets in recorded text. It learns their values from the agent's reads and writes of secret files."""

    def __init__(self, conversation: ChatRequest, new_calls: Iterable[ToolCall] = ()) -> None:
        calls = [*conversation.calls.values(), *new_calls]
        touching = {call.id: call for call in calls if names_secret_file(_target(call))}
        examples = {key for key, call in touching.items() if _names_only_examples(_target(call))}
        texts = [(key, text) for key, call in touching.items() for text in _strings(call.parsed, MAX_DEPTH)]
        for message in conversation.messages:
            texts += [(result.call_id, result.text) for result in message.results if result.call_id in touching]
        known = dict.fromkeys(value for key, text in texts for value in _secret_values(text, key in examples))
        self._known = sorted(list(known)[:MAX_KNOWN_SECRETS], key=len, reverse=True)

    def mask_code(self, text: str) -> str:
        """Masks only certain secrets, because a masked line no longer matches the file and cannot be traced to the
        AI."""
        for value in self._known:
            text = text.replace(value, MASK)
        return _masked(text, _CERTAIN)

    def mask_terminal(self, text: str) -> str:
        return _masked(self.mask_code(text), _LIKELY)

    def mask_call(self, call: ToolCall) -> ToolCall:
        path = call.text_of("file_path", "path")
        given = {"file_path": path, "withheld": True} if path and is_secret_path(path) else call.parsed
        return ToolCall(call.id, call.name, self._mask_json(given, MAX_DEPTH))

    def _mask_json(self, value: Any, depth: int) -> Any:
        if isinstance(value, dict | list) and not depth:
            return None
        if isinstance(value, dict):
            return {key: self._mask_json(part, depth - 1) for key, part in value.items()}
        if isinstance(value, list):
            return [self._mask_json(part, depth - 1) for part in value]
        return self.mask_code(value) if isinstance(value, str) else value


def is_secret_path(path: str) -> bool:
    names = set(_FILE_NAME.findall(path.lower().replace("\\", "/")))
    return any(map(_SECRET_FILE.match, names))


def names_secret_file(script: str) -> bool:
    return is_secret_path(_MEMBER.sub("", script).replace("\\n", " ").replace('\\"', " "))


def _names_only_examples(script: str) -> bool:
    return not names_secret_file(_EXAMPLE_FILE.sub("", script))


def _target(call: ToolCall) -> str:
    return call.text_of("file_path", "path", "command", "cmd") or (text if isinstance(text := call.parsed, str) else "")


def _secret_values(text: str, is_example: bool) -> Iterator[str]:
    for name, value in _SETTING.findall(text):
        if value.lower() in _STOCK_VALUES or value.lower() in name.lower():
            continue
        is_setting = name.isupper()
        named = bool(_SECRET_NAME.search(name))
        opaque = bool(_OPAQUE.match(value))
        # A value is secret on two of three signs: an upper-case name, a secret's name, and letters mixed with digits.
        # One is too few, because the same call may also write code such as `sort_key = length`.
        # An example file is meant to be shared, so its values need all three.
        if len(value) >= MIN_SECRET_CHARS and is_setting + named + opaque >= (3 if is_example else 2):
            yield value


def _strings(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        # Inside a script's string, line ends are written as escapes.
        yield value.replace("\\n", "\n")
    elif isinstance(value, dict | list) and depth:
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part, depth - 1)


def _masked(text: str, shapes: list[re.Pattern[str]]) -> str:
    for shape in shapes:
        text = shape.sub(rf"\1{MASK}", text)
    return text
