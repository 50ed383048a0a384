"""The commands that record a session on this machine: desktop and join."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from workprint.recorder.controller.view import Ended

app = typer.Typer()

OpenPages = Annotated[bool, typer.Option("--open/--no-open", help="Open the page in your browser.")]


@app.command()
def desktop(
    manifest: Annotated[str | None, typer.Option(metavar="ID", help="The manifest that is offered first.")] = None,
    open_pages: OpenPages = True,
) -> None:
    """Record and score a session on this machine. Starts the server if it is not running."""
    from functools import cache, partial

    from workprint.cli.background import admin_token, ensure_running
    from workprint.contract.settings import load_settings
    from workprint.recorder.controller.autopilot import load_autopilot
    from workprint.recorder.controller.providers import Supervisor
    from workprint.recorder.controller.running import run_controller

    settings, autopilot = load_settings(), load_autopilot()
    token = cache(partial(admin_token, settings))
    supervisor = Supervisor(partial(ensure_running, settings), token, manifest or autopilot.manifest_id)
    _report(run_controller(settings, supervisor, autopilot, typer.echo, open_pages))


@app.command()
def join(
    url: Annotated[str, typer.Argument(metavar="URL", help="The link in your invitation.")],
    open_pages: OpenPages = True,
) -> None:
    """Take an assessment on this machine, from an invitation. Run it again to resume."""
    from workprint.contract.settings import load_settings
    from workprint.recorder.controller.autopilot import Autopilot
    from workprint.recorder.controller.invitee import Invitee
    from workprint.recorder.controller.running import run_controller

    settings = load_settings()
    # Autopilot settings are not read from the environment here, because only the candidate can consent.
    run_controller(settings, Invitee(url, settings.data), Autopilot(), typer.echo, open_pages)


def _report(ended: "Ended | None") -> None:
    from workprint.contract.errors import Conflict

    if ended is None:
        return
    if ended.failure or ended.abandoned:
        raise Conflict(ended.failure or f"Session {ended.id} was abandoned.")
    if ended.score:
        typer.echo(f"Session {ended.id} is scored: {ended.score.verdict}. `workprint report latest` shows the result.")
