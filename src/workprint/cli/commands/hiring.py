"""The commands for hiring: tasks, invite, invitations and webhooks."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workprint.accounts.principals import OWNER
from workprint.cli.installation import this_installation
from workprint.cli.progress import show_progress
from workprint.contract.errors import Conflict

if TYPE_CHECKING:
    from workprint.contract.settings import Settings
    from workprint.contract.tasks import Task

app = typer.Typer()
tasks = typer.Typer(help="Write, check and add tasks.", no_args_is_help=True)
invitations = typer.Typer(help="List, renew and withdraw invitations.", no_args_is_help=True)
webhooks = typer.Typer(help="Tell other systems when a session is scored or decided.", no_args_is_help=True)
app.add_typer(tasks, name="tasks")
app.add_typer(invitations, name="invitations")
app.add_typer(webhooks, name="webhooks")

Source = Annotated[str, typer.Argument(metavar="TASK", help="A folder, a zip, or the name of a shipped task.")]
Id = Annotated[str, typer.Argument(metavar="ID")]
Days = Annotated[int, typer.Option(min=1, max=365, help="Days until the link expires.")]


@tasks.command("new")
def new_task(
    folder: Path, like: Annotated[str, typer.Option(help="The shipped task to copy.")] = "partial-refunds"
) -> None:
    """Copy a shipped task to a new folder, to make your own from."""
    from workprint.tasks.reading import copy_shipped

    copy_shipped(like, folder)
    print(f"Wrote {folder}. Give it its own id in task.toml, then try `workprint tasks check`.")


@tasks.command("from-git")
def task_from_git(
    repo: Annotated[Path, typer.Argument(help="A repository's folder, a git bundle, or a zip of the folder.")],
    starter: Annotated[str, typer.Option(metavar="REF", help="The commit that candidates start from.")],
    solution: Annotated[str, typer.Option(metavar="REF", help="The commit with the fix and its tests.")],
    test_command: Annotated[str, typer.Option(metavar="COMMAND", help="Runs the tests.")],
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="A new folder for the task.")],
    package: Annotated[list[str] | None, typer.Option(metavar="SPEC", help="From conda-forge. Repeatable.")] = None,
    setup: Annotated[str, typer.Option(metavar="COMMAND", help="Run once, with the network.")] = "",
) -> None:
    """Write a task from two commits of a git repository."""
    from workprint.tasks.from_git import GitTaskOptions, project_name, write_task_from_git

    options = GitTaskOptions(
        project=project_name(repo.resolve().name),
        starter=starter,
        solution=solution,
        test_command=test_command,
        packages=package or [],
        setup=setup,
    )
    for note in write_task_from_git(repo, options, output):
        print(f"workprint: {note}", file=sys.stderr)
    print(f"Wrote {output}. Describe the fault in its statement.md, then run: workprint tasks add {output}")


@tasks.command("check")
def check_task(source: Source) -> None:
    """Check that a task's solution passes its tests and its starter does not."""
    from workprint.contract.settings import load_settings
    from workprint.tasks.checking import check_task

    with show_progress() as progress:
        check = check_task(load_settings(), _task(source), progress)
    print(f"{check.task.terms.id}: {check.summary}", *check.notes, sep="\n")


@tasks.command("add")
def add_task(source: Source) -> None:
    """Check a task and add it, or add its next version."""
    from workprint.sandbox.isolation import sandbox_problem
    from workprint.tasks.library import add_task, get_task

    task = _task(source)
    with this_installation() as installation:
        with show_progress() as progress:
            added = add_task(installation, OWNER, task, progress)
        with installation.db.read() as connection:
            for note in get_task(connection, added.id, added.version).notes:
                print(note, file=sys.stderr)
        if cause := sandbox_problem(installation.settings):
            print(f"workprint: The task was not checked. {cause}", file=sys.stderr)
    print(f"{added.id} is at version {added.version}. Next: workprint invite {added.id} NAME")


@tasks.command("list")
def list_tasks() -> None:
    """List the tasks that were added, then the shipped ones that were not."""
    from workprint.tasks.library import list_tasks
    from workprint.tasks.reading import shipped_names, shipped_task

    with this_installation() as installation, installation.db.read() as connection:
        rows = {
            each.id: ("archived" if each.archived else f"version {each.version}", each.terms)
            for each in list_tasks(connection)
        }
    for name in shipped_names():
        rows.setdefault(name, ("shipped, not added", shipped_task(name).terms))
    for name, (state, terms) in rows.items():
        print(f"{name}\t{state}\t{terms.language}\t{terms.minutes} min\t{terms.name}")


@tasks.command("archive")
def archive_task(task_id: Id, undo: Annotated[bool, typer.Option("--undo", help="Unarchive it.")] = False) -> None:
    """Stop new invitations to a task. Those that were sent still work."""
    from workprint.tasks.library import set_archived

    with this_installation() as installation:
        set_archived(installation.db, OWNER, task_id, not undo)
    print(f"{task_id} is {'in use again' if undo else 'archived'}.")


@tasks.command("try")
def try_task(task_id: Id) -> None:
    """Print a link with which to try a task as a candidate. The session enters no queue or cohort."""
    from workprint.hiring.invitations.lifecycle import invite_author

    with this_installation() as installation:
        print(invite_author(installation.db, OWNER, task_id, _server_url(installation.settings)).link)


@app.command()
def invite(
    task: Annotated[str, typer.Argument(help="The id of a task that was added.")],
    name: Annotated[str, typer.Argument(help="The candidate's name.")] = "",
    email: str = "",
    extra_time: Annotated[str, typer.Option(help="An accommodation: minutes, or a share such as 25%.")] = "",
    csv: Annotated[Path | None, typer.Option(help="A list of people. Prints it back with their links.")] = None,
    days: Days = 7,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what the list holds, and invite nobody.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Invite the list without asking first.")] = False,
) -> None:
    """Print a single-use link to send to a candidate."""
    from workprint.hiring.invitations import lifecycle, roster
    from workprint.tasks.library import newest_version

    if bool(csv) == bool(name or email or extra_time):
        raise typer.BadParameter("Give one candidate's name, or --csv FILE.")
    if dry_run and not csv:
        raise typer.BadParameter("--dry-run goes with --csv FILE.")
    with this_installation() as installation:
        with installation.db.read() as connection:
            minutes = newest_version(connection, task).terms.minutes
        if csv:
            with csv.open("rb") as file:
                found = roster.read_roster(file.read(roster.MAX_ROSTER_BYTES + 1), minutes)
            with installation.db.read() as connection:
                people, already_invited = lifecycle.split_already_invited(connection, task, found.invitees)
            preview = roster.describe_roster(found, people, already_invited, minutes)
            print(preview, file=sys.stdout if dry_run else sys.stderr)
            if dry_run:
                return
            if not people:
                raise Conflict(
                    "Everyone on the list is already invited. `workprint invitations renew` replaces a link."
                )
            if sys.stdin.isatty() and not yes:
                typer.confirm("Invite them?", abort=True, err=True)
        else:
            people = [roster.new_invitee(name, email, extra_time, minutes)]
        new = lifecycle.NewInvitations(task, people, days)
        links = lifecycle.invite(installation.db, OWNER, new, _server_url(installation.settings))
    print(roster.links_csv(links).rstrip("\n") if csv else links[0].link)


@invitations.command("list")
def list_invitations(search: Annotated[str, typer.Argument(help="Part of a name, address or task.")] = "") -> None:
    """List the invitations, newest first."""
    from workprint.hiring.invitations.lifecycle import list_invitations

    with this_installation() as installation, installation.db.read() as connection:
        for each in list_invitations(connection, search=search):
            print(each.id, each.state, each.task_id, each.candidate, each.email or "", each.session_id or "", sep="\t")


@invitations.command("renew")
def renew(
    invitation_id: Id,
    days: Annotated[int | None, typer.Option(min=1, max=365, help="By default, as many as the old link had.")] = None,
) -> None:
    """Print a new link in place of a lost or expired one. It carries on a session that has started."""
    from workprint.hiring.invitations.lifecycle import renew

    with this_installation() as installation:
        print(renew(installation.db, OWNER, invitation_id, days, _server_url(installation.settings)).link)


@invitations.command("withdraw")
def withdraw(invitation_id: Id) -> None:
    """Erase an invitation that was not used."""
    from workprint.hiring.invitations.lifecycle import withdraw

    with this_installation() as installation:
        withdraw(installation.db, OWNER, invitation_id)
    print("The invitation is withdrawn.")


@webhooks.command("add")
def add_webhook(
    url: str,
    allow_private: Annotated[bool, typer.Option("--allow-private", help="It is on your own network.")] = False,
) -> None:
    """Add an address, and print its signing secret."""
    from workprint.hiring.webhooks.endpoints import NewWebhook, add_webhook

    with this_installation() as installation:
        print(add_webhook(installation.db, OWNER, NewWebhook(url, allow_private)).secret)


@webhooks.command("list")
def list_webhooks() -> None:
    """List the addresses, each with its latest problem."""
    from workprint.hiring.webhooks.endpoints import list_webhooks
    from workprint.hiring.webhooks.outbox import recent_messages

    with this_installation() as installation, installation.db.read() as connection:
        for each in list_webhooks(connection):
            print(each.id, each.url, *(one.problem or "" for one in recent_messages(connection, each.id, 1)), sep="\t")


@webhooks.command("remove")
def remove_webhook(webhook_id: Id) -> None:
    """Remove an address."""
    from workprint.hiring.webhooks.endpoints import remove_webhook

    with this_installation() as installation:
        remove_webhook(installation.db, OWNER, webhook_id)
    print("The webhook is removed.")


def _task(source: str) -> "Task":
    from workprint.tasks.files import read_path
    from workprint.tasks.leftovers import describe_left_out
    from workprint.tasks.reading import read_task, shipped_task

    task = read_task(read_path(Path(source))) if Path(source).exists() else shipped_task(source)
    if task.left_out:
        print(f"workprint: {describe_left_out(task)}", file=sys.stderr)
    return task


def _server_url(settings: "Settings") -> str:
    from workprint.cli.background import running_servers
    from workprint.server.addresses import LOOPBACK, Addresses, Ports

    if settings.public_url:
        return settings.public_url.rstrip("/")
    addresses = next((server.addresses for server in running_servers(settings)), Addresses(LOOPBACK, Ports(), None))
    url = addresses.url(addresses.ports.control)
    if LOOPBACK in url:
        print("workprint: Links work on this machine only, until WORKPRINT_PUBLIC_URL is set.", file=sys.stderr)
    return url
