"""Says what one simple command does, by the patterns in programs.json. The VS Code extension reads the same file."""

import re
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

Kind = Literal[
    "test",
    # Runs a script, a module or inline code, which may or may not be the candidate's.
    "interpreter",
    "run",
    "build",
    # Checks or fixes style. It may change the code, and does not run it.
    "lint",
    # Changes files in place, as `sed -i` and formatters do.
    "rewrite",
    # Starts a new project.
    "generator",
    "agent",
    # Asks a tool for its version, its help or a list of tests.
    "information",
    # Prints nothing from a file or the environment, as `cd`.
    "quiet",
    # Known not to run the code, as `cat` and `git`.
    "other",
    "unknown",
]

# A command says what it does in its first words, so matching costs the same however long it is.
MAX_WORDS, MAX_WORD_CHARS = 40, 200

_EXECUTABLE_SUFFIX = re.compile(r"\.(?:exe|cmd|bat)$|(?<=\w)@[\w.^~-]+$")
_ASSIGNMENT = re.compile(r"(?:\$env:)?\w+=")
_LOCAL_PROGRAM = re.compile(r"\.\.?[\\/]|(?:target|build|bin|out)[\\/]")


class _Table(Struct):
    rewrites: list[tuple[str, str]]
    aliases: dict[str, str]
    wrappers: list[str]
    shells: list[str]
    kinds: dict[Kind, list[str]]
    watchers: list[str]
    may_watch: list[str]
    filters: list[str]


class Invocation(Struct, frozen=True):
    """A simple command, without what only starts it: `uv run python -m pytest -x` is `pytest` with `-x`."""

    # In lower case, without its folder or extension.
    program: str
    arguments: tuple[str, ...]
    kind: Kind
    # It runs again whenever a file is saved.
    watches: bool = False
    # It might do so, depending on the project's settings, as `npm test` might.
    may_watch: bool = False
    # It prints only what is piped into it.
    is_filter: bool = False
    # The command line that it hands to another shell, as in `bash -c "pytest"`.
    nested_line: str | None = None


class _Patterns:
    def __init__(self, table: _Table) -> None:
        self.rewrites = [(re.compile(pattern), replacement) for pattern, replacement in table.rewrites]
        self.aliases = {name: re.compile(pattern) for name, pattern in table.aliases.items()}
        self.kinds = {kind: _first_words(patterns) for kind, patterns in table.kinds.items()}
        self.wrapper = _first_words(table.wrappers)
        self.shell = _first_words(table.shells)
        self.watcher = _first_words(table.watchers)
        self.may_watch = _first_words(table.may_watch)
        self.filter = _first_words(table.filters)


def _first_words(patterns: list[str]) -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(patterns)}) ")


@cache
def _patterns() -> _Patterns:
    return _Patterns(msgspec.json.decode(Path(__file__).with_suffix(".json").read_bytes(), type=_Table))


def powershell_as_bash(line: str) -> str:
    """Rewrites the PowerShell forms that bash's grammar would misread, such as `& "python.exe"` and `if ($?) {}`."""
    for pattern, replacement in _patterns().rewrites:
        line = pattern.sub(replacement, line)
    return line


def identify(words: list[str]) -> Invocation:
    """`words` is one simple command, with its quotes removed."""
    patterns, watches = _patterns(), False
    for _ in range(MAX_WORDS):
        text = _matched_text(words)
        watches = watches or bool(patterns.watcher.match(text))
        wrapper = patterns.wrapper.match(text)
        if wrapper is None or wrapper.end() == len(text):
            break
        words = words[wrapper[0].count(" ") :]
    fallback: Kind = "run" if _LOCAL_PROGRAM.match(words[0]) else "unknown"
    shell = patterns.shell.match(text)
    return Invocation(
        program=text.partition(" ")[0],
        arguments=tuple(words[1:]),
        kind=next((kind for kind, pattern in patterns.kinds.items() if pattern.match(text)), fallback),
        watches=watches,
        may_watch=watches or bool(patterns.may_watch.match(text)),
        is_filter=bool(patterns.filter.match(text)),
        nested_line=" ".join(words[shell[0].count(" ") :]) if shell else None,
    )


def _matched_text(words: list[str]) -> str:
    """What the patterns see. Every word is followed by one space, and holds none."""
    program, *arguments = (re.sub(r"\s", "_", word.lower().replace("\\", "/")) or "_" for word in words[:MAX_WORDS])
    if not _ASSIGNMENT.match(program):
        program = _EXECUTABLE_SUFFIX.sub("", program.rpartition("/")[2])
    program = next((name for name, alias in _patterns().aliases.items() if alias.fullmatch(program)), program)
    return "".join(f"{word[:MAX_WORD_CHARS]} " for word in (program, *arguments))
