"""The `capture` commands, which record the screen, serve the recording over MCP, and verify it."""

import math
import signal
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

if TYPE_CHECKING:
    from workprint.capture.pins import Contract
    from workprint.capture.receipts import CaptureReceipt

app = typer.Typer(name="capture", help="Record the screen, serve it over MCP, and verify it.", no_args_is_help=True)

PinFile = Annotated[Path | None, typer.Option("--pin", help="The pin of another server than ours.")]
ContractFile = Annotated[Path | None, typer.Option("--contract", help="The base contract that the pin names.")]
Machine = Annotated[UUID | None, typer.Option(help="The server's machine or VM, if it is not this one.")]


def _positive(number: float | None) -> float | None:
    if number is not None and not 0 < number < math.inf:
        raise typer.BadParameter("give a number above 0.")
    return number


@app.command()
def record(
    seconds: Annotated[float | None, typer.Option(callback=_positive, help="How long. Default: until Ctrl-C.")] = None,
    rate: Annotated[float, typer.Option(callback=_positive, max=240, help="Frames a second.")] = 20,
    display: Annotated[str | None, typer.Option(help="An X display, such as :1.")] = None,
    region: Annotated[tuple[int, int, int, int] | None, typer.Option(metavar="LEFT TOP WIDTH HEIGHT")] = None,
    max_mb: Annotated[int, typer.Option(min=1, help="Disk for this run. Past it, the oldest frames go.")] = 1024,
) -> None:
    """Record the screen into the data folder, and print the run's id."""
    from workprint.capture import recording
    from workprint.capture.screen import Region, open_screen
    from workprint.capture.writer import RunWriter
    from workprint.contract.settings import load_settings

    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        # Set from a new thread: the signal may arrive while this thread holds the event's lock, and deadlock.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    with (
        open_screen(display, Region(*region) if region else None) as grab,
        RunWriter(load_settings().data, "screen", rate, max_mb << 20) as run,
    ):
        typer.echo(run.run_id)
        typer.echo("Recording the screen. Ctrl-C stops it.", err=True)
        recording.record(run, grab, stop, seconds or math.inf)
    typer.echo(f"Recorded {run.frames} frames in {run.files.folder}.", err=True)
    if run.dropped_frames:
        typer.echo(f"The oldest {run.dropped_frames} went, to stay within --max-mb {max_mb}.", err=True)
    else:
        typer.echo("Verify them with: workprint capture read", err=True)


@app.command()
def serve() -> None:
    """Serve the recorded runs, read-only, over MCP on stdin and stdout."""
    from workprint.capture import server
    from workprint.contract.settings import load_settings

    server.serve(load_settings().data)


@app.command()
def read(
    command: Annotated[list[str] | None, typer.Argument(metavar="[-- SERVER COMMAND]", show_default=False)] = None,
    run: Annotated[str | None, typer.Option(help="The run's id. Default: the one granted last.")] = None,
    output: Annotated[Path | None, typer.Option(help="A new folder for the frames, samples and receipt.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the receipt as JSON.")] = False,
    pin: PinFile = None,
    contract: ContractFile = None,
    grant: Annotated[Path | None, typer.Option(help="A grant that was sealed elsewhere.")] = None,
    issuer: Annotated[str | None, typer.Option(help="The public key that sealed that grant.")] = None,
    machine: Machine = None,
    deadline: Annotated[float, typer.Option(callback=_positive, help="Seconds for each answer.")] = 10,
) -> None:
    """Verify a run, following it until it stops. Exit status 0 means that the evidence is final."""
    import msgspec

    from workprint.capture.export import read_run
    from workprint.capture.local import local_access
    from workprint.contract.errors import WorkprintError
    from workprint.contract.settings import load_settings

    if command and len(command) == 1 and _is_uuid(command[0]):
        run, command = command[0], None
    pinned = _contract(pin, contract)
    data = load_settings().data
    access = local_access(data, run, contract=pinned, grant=grant, issuer=issuer, machine=machine, command=command)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    receipt = read_run(access, output, deadline)
    typer.echo(msgspec.json.format(msgspec.json.encode(receipt)) if as_json else _describe(receipt))
    if not receipt.final:
        raise WorkprintError(f"The evidence is {receipt.outcome} ({receipt.reason}). {receipt.explanation}")


@app.command("grant")
def seal_grant(run: str, pin: PinFile = None, contract: ContractFile = None, machine: Machine = None) -> None:
    """Seal a grant for a run of another server or machine, and print its path."""
    from workprint.capture.local import issue_grant, own_key
    from workprint.contract.settings import load_settings

    data = load_settings().data
    typer.echo(issue_grant(data, run, _contract(pin, contract), machine))
    typer.echo(f"Sealed by {own_key(data).public}", err=True)


@app.command("pin")
def print_pin() -> None:
    """Print the pin of our own server."""
    import msgspec

    from workprint.capture.local import own_contract

    typer.echo(msgspec.json.format(msgspec.json.encode(own_contract().pin)))


def _contract(pin: Path | None, base: Path | None) -> "Contract | None":
    from workprint.capture.pins import load_contract

    if base and not pin:
        raise typer.BadParameter("--contract needs --pin.")
    return load_contract(pin, base) if pin else None


def _is_uuid(text: str) -> bool:
    try:
        UUID(text)
    except ValueError:
        return False
    return True


def _describe(receipt: "CaptureReceipt") -> str:
    lines = [
        f"Run {receipt.run_id}: {receipt.outcome}, {'' if receipt.production else 'not '}production evidence",
        f"Verified {receipt.frames} frames and {receipt.samples} resource samples",
    ]
    for heading, facts in (("Checked", receipt.checked), ("Asserted by the pin and the grant", receipt.asserted)):
        lines += [f"{heading}:", *(f"  {name.replace('_', ' '):18}{value}" for name, value in facts.items())]
    return "\n".join(lines)
