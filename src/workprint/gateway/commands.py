"""What the record keeps of a command that an agent ran."""

import re

from workprint.contract.events import Payload
from workprint.gateway.clients.reading import Run
from workprint.gateway.patterns import PATTERNS
from workprint.gateway.secrets import Secrets, names_secret_file

# A test run's verdict and a traceback's cause both stand at the end.
KEPT_CHARS = 8000
# Secrets are looked for in more than is kept, so that none is cut in half first.
READ_CHARS = 4 * KEPT_CHARS

_WRAPPERS = re.compile(PATTERNS.wrappers)
_TASK_TYPES = {name: re.compile(shape) for name, shape in PATTERNS.task_types.items()}
# A quote that is never closed runs to the end, so that no text is read twice.
_QUOTED = r"""'[^']*+'?|"(?:[^"\\]|\\.)*+"?"""
_HEREDOC = re.compile(r"""<<-? ?['"]?(\w{1,40}+)['"]?([^\n]{0,500}+)\n.*?(?:^\t*\1$|\Z)""", re.DOTALL | re.MULTILINE)
_STATEMENT = re.compile(rf"(?:{_QUOTED}|[<>]&|[^;&|\n]|\|(?!\|))+", re.DOTALL)
_STAGE = re.compile(rf"(?:{_QUOTED}|[^|])+", re.DOTALL)
_PROGRAM = re.compile(rf"(?:{_QUOTED}|\S+)?")
# These print nothing of a file's, so they may stand beside a run whose output is kept.
_QUIET = re.compile(
    r"(?:cd|pushd|popd|export|set|source|\.|mkdir|touch|rm|mv|cp|chmod|sleep|true|apply_patch)(?: |$)"
    r"|echo(?: (?:[^$`]|\$\?)*)?$|cat (?:>>? ?\S+ <<|<< *>)|$"
)


def run_payload(run: Run, secrets: Secrets) -> Payload:
    # The text that a command writes is in the record already, with the call.
    outline = _HEREDOC.sub(r"<<\2", run.command)[:KEPT_CHARS]
    pipelines = [[_bare(stage) for stage in _STAGE.findall(each)] or [""] for each in _STATEMENT.findall(outline)]
    types = {_task_type(stage) for stages in pipelines for stage in stages}
    task_type = next((name for name in ("test", "run", "build") if name in types), "other")
    # cat, env and ssh print what is nobody's business. Only the output of the work itself is kept.
    only_work = all(_QUIET.match(stages[0]) or set(map(_task_type, stages)) != {"other"} for stages in pipelines)
    keeps = task_type != "other" and only_work and not names_secret_file(run.command[:READ_CHARS])
    output = secrets.out_of_terminal(run.output[-READ_CHARS:].strip())[-KEPT_CHARS:] if keeps else None
    # A script that is fed to an interpreter is what shows whether the candidate's code was run.
    command = outline if re.search(r"\b(?:cat|tee|apply_patch)\b[^\n]{0,300}<<", outline) else run.command
    command = secrets.out_of_terminal(command[:READ_CHARS])[:KEPT_CHARS]
    return Payload(command=command, task_type=task_type, exit_code=run.exit_code, output=output)


def _bare(stage: str) -> str:
    """`time /usr/bin/python3 main.py` gives `python3 main.py`. A program of the workspace's own keeps its `./`."""
    line = _WRAPPERS.sub("", stage).strip()
    rest = _PROGRAM.sub("", line, count=1)
    program = line[: len(line) - len(rest)].strip("\"'").replace("\\", "/")
    name = re.sub(r"(?i)\.(?:exe|cmd|bat)$", "", program.rpartition("/")[2])
    return ("./" if program.startswith("./") else "") + name + rest


def _task_type(line: str) -> str:
    named = (name for name, shape in _TASK_TYPES.items() if shape.search(line.removeprefix("./")))
    return next(named, "run" if line.startswith("./") else "other")
