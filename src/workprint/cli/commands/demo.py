"""The commands for trying Workprint out: demo and doctor."""

import typer

from workprint.cli.commands.desktop import OpenPages
from workprint.cli.commands.server import Port
from workprint.contract.settings import load_settings

app = typer.Typer()


@app.command()
def demo(port: Port = None, open_pages: OpenPages = True) -> None:
    """Start the server with synthetic sample sessions, and open the reviewer console. Ctrl+C stops it."""
    from workprint.cli.demo import run_demo

    run_demo(load_settings(), port, open_pages)


@app.command()
def doctor() -> None:
    """Start a scratch server, record and score a session, stop it, and look for the optional parts."""
    from workprint.cli.doctor import optional_parts, smoke_run

    settings = load_settings()
    for step in smoke_run():
        print(f"ok       {step}", flush=True)
    for part, missing in optional_parts(settings):
        print(f"missing  {part}: {missing}" if missing else f"ok       {part}")
    print("Workprint works. Each missing part is needed only for what it names.")
