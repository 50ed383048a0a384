"""Reads a command line, written for bash or in PowerShell's usual spellings, into the commands that it runs."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct
from msgspec.structs import replace

from workprint.languages.programs import Invocation, Kind, identify, powershell_as_bash

if TYPE_CHECKING:
    from tree_sitter import Language, Node

# The coarse kinds that `task_type` has in an event.
TaskType = Literal["test", "run", "build", "other"]

# A longer line is not read, and counts as an unknown program. An agent's line may hold a whole file.
MAX_LINE_CHARS = 64_000
# A line with more `|` and `<<` than this is not read either, because the parser takes quadratic time on them.
MAX_PIPES = 1000
# The most shells within shells, as in `sh -c "bash -c pytest"`.
MAX_NESTING = 3

_TASK_TYPES: dict[Kind, TaskType] = {
    "test": "test",
    "interpreter": "run",
    "run": "run",
    "build": "build",
    "lint": "build",
}
_OPERATORS = frozenset({"&&", "||", "|", "|&", "&", ";"})
_SIMPLE_COMMANDS = frozenset({"command", "declaration_command", "unset_command", "test_command"})
_NOT_WORDS = frozenset({"variable_assignment", "file_redirect", "herestring_redirect", "subshell", "ERROR"})
_SUBSTITUTIONS = frozenset({"command_substitution", "process_substitution"})
_FILE_WRITERS = ("cat", "tee", "apply_patch")
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\( )""", re.DOTALL)
# `$(pwd)` is common in settings, and reads nothing private.
_SUBSTITUTION = re.compile(r"\$\((?!pwd\))|<\(|`")
# Records of the first release hold `cat > a.py <<` with the here-document and its delimiter taken out.
_DANGLING_HEREDOC = re.compile(r"(?<!<)<<(?= *(?:[\n>|&;]|$))")


class Command(Struct):
    invocation: Invocation
    # What joins it to the next command: `&&`, `||`, `|`, `&`, or `;`, which also stands for the end of a line.
    operator: str = ";"
    # The here-document that it reads.
    heredoc: str = ""
    redirects_output: bool = False

    @property
    def kind(self) -> Kind:
        # `cat > a.py <<EOF` writes a file, and shows nothing.
        writes_file = self.invocation.is_filter and self.heredoc and self.redirects_output
        return "quiet" if writes_file else self.invocation.kind


class CommandLine(Struct, frozen=True):
    commands: tuple[Command, ...]
    # Some of it was not read as commands: it has a syntax error, or uses the output of a command as a word.
    has_unread_part: bool

    @property
    def kinds(self) -> set[Kind]:
        return {command.kind for command in self.commands}

    @property
    def task_type(self) -> TaskType:
        types = {_TASK_TYPES.get(kind) for kind in self.kinds}
        return "test" if "test" in types else "run" if "run" in types else "build" if "build" in types else "other"

    @property
    def prints_only_work(self) -> bool:
        """Whether all of its output is from runs, tests and builds. That of `cat`, `env` or `ssh` is private."""
        is_work = False
        for command in self.commands:
            is_work = command.kind in _TASK_TYPES or (is_work and command.invocation.is_filter)
            if command.operator != "|":
                if not is_work and command.kind != "quiet":
                    return False
                is_work = False
        return self.task_type != "other" and not self.has_unread_part

    def exit_code_is_from(self, index: int, exit_code: int) -> bool:
        """Whether the line's exit code says how this command ended. A shell reports only its last command's."""
        later = self.commands[index:]
        if any(command.operator != "&&" for command in later[:-1]) or later[-1].operator == "&":
            return False
        if exit_code == 0:
            return True
        # Any command of an `&&` chain may be the one that failed. Blame the code only if the others run it too or are
        # quiet.
        first = index
        while first and self.commands[first - 1].operator == "&&":
            first -= 1
        links = self.commands[first:index] + later[1:]
        return all(link.kind in ("quiet", "test", "interpreter", "run", "build") for link in links)

    @property
    def written_texts(self) -> list[str]:
        """The here-documents that it writes to files, as opposed to those that it runs."""
        return [each.heredoc for each in self.commands if each.heredoc and each.invocation.program in _FILE_WRITERS]


def read_command_line(line: str) -> CommandLine:
    """Never fails: what it cannot make out becomes a command of the kind `unknown`."""
    return _read(line, MAX_NESTING)


# A session repeats a few commands many times, so scoring parses each once. Treat the answer as read-only.
read_repeated_line = lru_cache(maxsize=512)(read_command_line)


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _read(line: str, nesting: int) -> CommandLine:
    from tree_sitter import Parser

    if len(line) > MAX_LINE_CHARS or line.count("|") + line.count("<<") > MAX_PIPES or not nesting:
        return CommandLine((Command(Invocation("", (), "unknown")),), True)
    # Only bash has here-documents, and their text must stay as it is.
    line = _DANGLING_HEREDOC.sub("", line) if "<<" in line else powershell_as_bash(line)
    root = Parser(_bash()).parse(f"{line}\n".encode(errors="replace")).root_node
    found = _simple_commands(root)
    for command in found:
        line = line.replace(command.heredoc, "", 1)
    has_unread_part = root.has_error or bool(_SUBSTITUTION.search(line))

    commands: list[Command] = []
    for command in found:
        nested = _read(text, nesting - 1) if (text := command.invocation.nested_line) else None
        if nested and nested.commands:
            commands += [*nested.commands[:-1], replace(nested.commands[-1], operator=command.operator)]
            has_unread_part = has_unread_part or nested.has_unread_part
        else:
            commands.append(command)
    if root.has_error:
        commands.append(Command(Invocation("", (), "unknown")))
    return CommandLine(tuple(commands), has_unread_part)


def _simple_commands(root: "Node") -> list[Command]:
    """In the order of the text. It keeps a stack of its own, since a long `&&` chain is a very deep tree."""
    commands: list[Command] = []
    # A here-document's text comes after the rest of its line, so its reader waits here.
    readers: list[Command] = []
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in _SIMPLE_COMMANDS:
            if words := [_unquoted(child) for child in node.children if child.type not in _NOT_WORDS]:
                commands.append(Command(identify(words)))
            pending += [child for child in reversed(node.children) if child.type == "subshell"]
        elif commands and node.type in _OPERATORS:
            commands[-1].operator = node.type.replace("|&", "|")
        elif commands and node.type == "file_redirect":
            commands[-1].redirects_output |= node.children[0].type in (">", ">>")
        elif commands and node.type == "heredoc_start":
            readers.append(commands[-1])
        elif readers and node.type == "heredoc_body":
            readers.pop(0).heredoc = _text(node)
        elif node.type not in _SUBSTITUTIONS:
            pending += reversed(node.children)
    return commands


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _unquoted(word: "Node") -> str:
    """Other backslashes stay, since on Windows they separate folders."""
    return _QUOTED.sub(lambda found: found[1] or found[3] or (found[2] or "").replace('\\"', '"'), _text(word))
