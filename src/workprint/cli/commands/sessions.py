"""The commands for stored sessions: report, import, export, verify, key and erase."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from workprint.accounts.principals import OWNER
from workprint.cli.installation import this_installation

app = typer.Typer()

SessionId = Annotated[str, typer.Argument(metavar="ID", help="A session's id, or `latest`.")]
Key = Annotated[str | None, typer.Option(help="The key that must have sealed the file, as `workprint key` prints it.")]


@app.command()
def report(
    session_id: SessionId = "latest", as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Show a stored session's result. Works with the server stopped."""
    import msgspec

    from workprint.cli.summary import print_result, print_session
    from workprint.sessions.reports import session_report

    with this_installation() as installation:
        found = session_report(installation, OWNER, session_id)
    if as_json:
        sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(found.flattened())) + b"\n")
        return
    print_session(found.session)
    if found.result:
        print_result(found.result)


@app.command("import")
def import_(file: Path, key: Key = None) -> None:
    """Store and score an export or a session file, and print the session's id."""
    from workprint.sessions.imports import import_session

    with this_installation() as installation:
        print(import_session(installation, OWNER, file, key).id)


@app.command()
def export(session_id: SessionId, output: Annotated[Path, typer.Option(help="The file to write.")]) -> None:
    """Write a session to a sealed file."""
    from workprint.sessions.exports import export_session
    from workprint.sessions.reports import named_session

    with this_installation() as installation:
        sealed = export_session(installation, OWNER, named_session(installation, session_id).id)
        output.touch(0o600)
        output.write_bytes(sealed)
        print(f"Wrote {output}, sealed by key {installation.key.public}.")


@app.command()
def verify(file: Path, key: Key = None) -> None:
    """Check that an export is unchanged and was sealed by this installation, or by --key."""
    from workprint.sessions.exports import verify_export

    data = file.read_bytes()
    if key is None:
        with this_installation() as installation:
            key = installation.key.public
    print(f"The file is unchanged, and was sealed by key {verify_export(data, key)}.")


@app.command("key")
def print_key() -> None:
    """Print the public key that this installation seals with."""
    with this_installation() as installation:
        print(installation.key.public)


@app.command()
def erase(session_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Erase a session and everything about it, for good."""
    from workprint.sessions.lifecycle import erase_session

    with this_installation() as installation:
        erase_session(installation.db, OWNER, session_id)
    print(f"Erased {session_id}.")
