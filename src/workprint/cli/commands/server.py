"""The commands that control the server: serve, start, status and stop."""

from typing import Annotated

import typer

from workprint.contract.settings import Settings, load_settings
from workprint.server.addresses import LOOPBACK, Addresses, Ports

app = typer.Typer()

Port = Annotated[int | None, typer.Option(min=1, max=65535, help="Serve everything on this one port.")]
Host = Annotated[str, typer.Option(help="The address to listen on.")]
Workers = Annotated[int, typer.Option(min=1, max=64, help="How many server processes to run.")]


@app.command()
def serve(
    port: Port = None,
    host: Host = LOOPBACK,
    workers: Workers = 1,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print no addresses and no login link.")] = False,
) -> None:
    """Run the server in the foreground."""
    from workprint.cli import serving
    from workprint.stages import open_installation

    settings = load_settings()
    addresses = Addresses(host, Ports.single(port) if port else Ports(), settings.public_url)
    # Opened once here, so that a wrong database is a one-line error and not a crash in each process.
    with open_installation(settings):
        pass
    serving.serve(settings, addresses, workers, lambda: None if quiet else _print_addresses(settings, addresses))


@app.command()
def start(port: Port = None, host: Host = LOOPBACK, workers: Workers = 1) -> None:
    """Run the server in the background."""
    from workprint.cli.background import start_server

    settings = load_settings()
    server, started = start_server(settings, host, port, workers)
    print(f"Workprint {'started' if started else 'was already running'} (process {server.pid}).")
    _print_addresses(settings, server.addresses)


@app.command()
def status() -> None:
    """Say whether the server is running. Exits with 1 if it is not."""
    from workprint.cli.background import running_servers

    settings = load_settings()
    servers = {server.url: (server.pid, server.is_healthy()) for server in running_servers(settings)}
    for url, (pid, healthy) in servers.items():
        print(f"Workprint is {'running' if healthy else 'not answering'} at {url} (process {pid}).")
    if not servers:
        print("Workprint is stopped. `workprint start` starts it.")
    print(f"Data folder: {settings.data}")
    raise typer.Exit(0 if any(healthy for _, healthy in servers.values()) else 1)


@app.command()
def stop() -> None:
    """Stop the server, once it has answered the requests that it has."""
    from workprint.cli.background import running_servers, stop_server

    settings = load_settings()
    servers = running_servers(settings)
    for server in servers:
        stop_server(settings, server)
    print("Workprint stopped." if servers else "Workprint was not running.")


def _print_addresses(settings: Settings, addresses: Addresses) -> None:
    from workprint.cli.login import login_url

    ports = addresses.ports
    print(f"API:      {addresses.url(ports.control)}")
    print(f"Reviewer: {addresses.url(ports.reviewer)}")
    print(f"Admin:    {addresses.url(ports.admin)}/admin")
    print(f"Sign in (works once): {login_url(settings, addresses)}", flush=True)
