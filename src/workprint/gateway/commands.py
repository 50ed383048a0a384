"""What the record keeps of a command that an agent ran."""

from workprint.contract.events import Payload
from workprint.gateway.clients.activity import AgentCommand
from workprint.gateway.secrets import SecretMasker, names_secret_file
from workprint.languages.shell import read_command_line

# The end of the output is kept, because that is where a test run's verdict and a traceback's cause are.
MAX_KEPT_CHARS = 8000
# More text is scanned for secrets than is kept, so that truncating it cannot leave half of a secret unmasked.
MAX_SCANNED_CHARS = 4 * MAX_KEPT_CHARS


def run_payload(run: AgentCommand, secrets: SecretMasker) -> Payload:
    line = read_command_line(run.command)
    keeps_output = line.prints_only_work and not names_secret_file(run.command[:MAX_SCANNED_CHARS])
    output = secrets.mask_terminal(run.output[-MAX_SCANNED_CHARS:].strip())[-MAX_KEPT_CHARS:] if keeps_output else None
    # Text that the command writes to a file is in the record already, with the call. A script that it feeds to an
    # interpreter stays, since that shows whether the candidate's code was run.
    command = run.command
    for text in line.written_texts:
        command = command.replace(f"\n{text}", "\n", 1)
    command = secrets.mask_terminal(command[:MAX_SCANNED_CHARS])[:MAX_KEPT_CHARS]
    return Payload(command=command, task_type=line.task_type, exit_code=run.exit_code, output=output)
