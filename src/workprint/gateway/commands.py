"""What the record keeps of a command that an agent ran."""

from workprint.contract.events import Payload
from workprint.gateway.clients.reading import Run
from workprint.gateway.secrets import Secrets, names_secret_file
from workprint.languages.shell import read_command_line

# A test run's verdict and a traceback's cause both stand at the end.
KEPT_CHARS = 8000
# Secrets are looked for in more than is kept, so that none is cut in half first.
READ_CHARS = 4 * KEPT_CHARS


def run_payload(run: Run, secrets: Secrets) -> Payload:
    line = read_command_line(run.command)
    keeps_output = line.prints_only_work and not names_secret_file(run.command[:READ_CHARS])
    output = secrets.out_of_terminal(run.output[-READ_CHARS:].strip())[-KEPT_CHARS:] if keeps_output else None
    # Text that the command writes to a file is in the record already, with the call. A script that it feeds to an
    # interpreter stays, since that shows whether the candidate's code was run.
    command = run.command
    for text in line.written_texts:
        command = command.replace(f"\n{text}", "\n", 1)
    command = secrets.out_of_terminal(command[:READ_CHARS])[:KEPT_CHARS]
    return Payload(command=command, task_type=line.task_type, exit_code=run.exit_code, output=output)
