"""Describes the assistant that the operator chose, computes a digest of its model, and connects to it."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import httpx
from msgspec import Struct

from workprint.assist.assistants import reference
from workprint.assist.assistants.endpoint import Endpoint
from workprint.assist.assistants.program import Program
from workprint.assist.assistants.protocol import Assistant
from workprint.calibration.procedure import digest
from workprint.contract.errors import BadInput, NotFound


class BuiltInChoice(Struct, frozen=True, tag="built-in", forbid_unknown_fields=True):
    name: str
    delay_ms: int = 0


class ProgramChoice(Struct, frozen=True, tag="program", forbid_unknown_fields=True):
    words: tuple[str, ...]
    model_files: tuple[str, ...] = ()


class EndpointChoice(Struct, frozen=True, tag="endpoint", forbid_unknown_fields=True):
    url: str
    model: str
    settings: dict[str, Any]
    model_files: tuple[str, ...] = ()


Choice = BuiltInChoice | ProgramChoice | EndpointChoice


class ModelIdentity(Struct, frozen=True, forbid_unknown_fields=True):
    """`covers` says what went into the digest, since an endpoint cannot prove which weights it runs."""

    digest: str
    covers: str


def choose(
    text: str,
    model: str | None = None,
    settings: dict[str, Any] | None = None,
    model_files: Sequence[Path] = (),
    delay_ms: int = 0,
) -> Choice:
    """Reads a built-in assistant's name, an endpoint's address or a command line."""
    files = tuple(str(path.absolute()) for path in model_files)
    if delay_ms and text not in reference.BUILT_IN:
        raise BadInput("--delay-ms slows a built-in assistant only.")
    if text.startswith(("http://", "https://")):
        if not model:
            raise BadInput("An endpoint needs --model, with the name that it knows the model by.")
        return EndpointChoice(_base_url(text), model, settings or {}, files)
    if model or settings:
        raise BadInput("--model and --setting are for an endpoint. Give its address, ending in /v1, as --assistant.")
    if text not in reference.BUILT_IN:
        return ProgramChoice(_command(text), files)
    if files:
        raise BadInput("A built-in assistant finds its own files. Leave out --model-files.")
    return BuiltInChoice(text, delay_ms)


def label(choice: Choice) -> str:
    if isinstance(choice, BuiltInChoice):
        return choice.name + (f", slowed by {choice.delay_ms} ms" if choice.delay_ms else "")
    return f"{choice.model} at {choice.url}" if isinstance(choice, EndpointChoice) else shlex.join(choice.words)


def identify(choice: Choice) -> ModelIdentity:
    """Hashes the model's files as they are now."""
    if isinstance(choice, BuiltInChoice):
        # Read as text, so that a checkout with Windows line endings gives the same digest.
        rules = Path(reference.__file__).read_text(encoding="utf-8")
        if choice.name == "ocr":
            return ModelIdentity(
                digest([choice.name, rules, _tesseract()]), "its rules, and Tesseract's version and model"
            )
        return ModelIdentity(digest([choice.name, rules]), "its rules")
    given = _hashes(choice.model_files)
    if isinstance(choice, EndpointChoice):
        covers = "its name, and the files given as its weights" if given else "its name only"
        return ModelIdentity(digest([choice.model, given]), covers)
    named = _hashes(word for word in choice.words if _is_file(word) and Path(word).is_absolute())
    return ModelIdentity(digest([named, given]), "the files in its command" + (", and those given" if given else ""))


def connect(choice: Choice, api_key: str | None, sandbox: Sequence[str]) -> Assistant:
    """Creates the client for an assistant. `sandbox` is a command prefix that isolates an operator's program."""
    if isinstance(choice, EndpointChoice):
        return Endpoint(choice.url, choice.model, choice.settings, api_key)
    if isinstance(choice, ProgramChoice):
        return Program([*sandbox, *choice.words])
    return Program([sys.executable, "-P", "-m", reference.__name__, choice.name, str(choice.delay_ms)])


def _base_url(text: str) -> str:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL as error:
        raise BadInput(f"The endpoint's address is not valid: {error}.") from None
    if not url.host or (url.port or 0) not in range(2**16):
        raise BadInput("The endpoint's address needs a host and a valid port, as in http://localhost:8000/v1.")
    if url.userinfo or url.query:
        raise BadInput("The address goes into reports. Leave out its key or query; set WORKPRINT_ASSISTANT_API_KEY.")
    return text.rstrip("/").removesuffix("/chat/completions")


def _command(text: str) -> tuple[str, ...]:
    try:
        # A backslash in a Windows path is no escape.
        words = shlex.split(text.replace("\\", "\\\\") if sys.platform == "win32" else text)
    except ValueError as error:
        raise BadInput(f"The assistant's command is not valid: {error}.") from None
    if not words or not (program := shutil.which(words[0])):
        names = ", ".join(reference.BUILT_IN)
        raise BadInput(f"{text!r} is not a built-in assistant ({names}), an http address or a program that can be run.")
    # Whole paths, because `qualify` may be run from another folder.
    return tuple(str(Path(word).absolute()) if _is_file(word) else word for word in (program, *words[1:]))


def _is_file(word: str) -> bool:
    # Path.is_file raises on a word that is too long for a file name, such as the code after `python -c`.
    return os.path.isfile(word)  # noqa: PTH113


def _hashes(places: Iterable[str]) -> list[str]:
    hashes = []
    for place in map(Path, places):
        files = [place] if place.is_file() else sorted(path for path in place.rglob("*") if path.is_file())
        if not files:
            raise NotFound(f"There are no model files at {place}.")
        for path in files:
            if "__pycache__" not in path.parts:
                with path.open("rb") as file:
                    hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return hashes


def _tesseract() -> list[str]:
    if not shutil.which("tesseract"):
        raise NotFound("The ocr assistant needs Tesseract on the PATH. Install it (apt install tesseract-ocr).")
    version, languages = (
        subprocess.run(["tesseract", question], capture_output=True, encoding="utf-8", errors="replace").stdout
        for question in ("--version", "--list-langs")
    )
    if not (folder := re.search(r'"(.+)"', languages)):
        raise NotFound("The ocr assistant needs Tesseract 5 or later, with its English model.")
    return [version.partition("\n")[0], *_hashes([str(Path(folder[1], "eng.traineddata"))])]
