"""The commands for accounts: token, login, users and tokens."""

from enum import StrEnum
from typing import Annotated

import typer

from workprint.accounts.principals import OWNER
from workprint.cli.installation import this_installation

app = typer.Typer()
users = typer.Typer(help="Add and change reviewers and admins.", no_args_is_help=True)
tokens = typer.Typer(help="List and revoke API tokens.", no_args_is_help=True)
app.add_typer(users, name="users")
app.add_typer(tokens, name="tokens")


class Role(StrEnum):
    reviewer = "reviewer"
    admin = "admin"


@app.command()
def token(label: Annotated[str, typer.Option(help="What the token is for.")] = "workprint token") -> None:
    """Print a new admin API token."""
    from workprint.accounts.tokens import issue_api_token

    with this_installation() as installation:
        print(issue_api_token(installation.db, OWNER, label))


@app.command()
def login() -> None:
    """Print a link that signs you in as admin, once."""
    from workprint.cli.background import running_servers
    from workprint.cli.login import login_url
    from workprint.contract.errors import Conflict
    from workprint.contract.settings import load_settings

    settings = load_settings()
    if not (servers := running_servers(settings)):
        raise Conflict("The server is not running. `workprint start` starts it, and prints a login link.")
    print(login_url(settings, servers[0].addresses))


@users.command("add")
def add_user(name: str, role: Role = Role.reviewer) -> None:
    """Add a user. Asks for the password, or reads it from stdin."""
    from workprint.accounts.users import add_user

    with this_installation() as installation:
        name = add_user(installation.db, OWNER, name, "admin" if role is Role.admin else "reviewer", _password())
    print(f"Added {name} as {role}.")


@users.command("password")
def set_password(name: str) -> None:
    """Set a user's password, sign them out, and revoke their API tokens."""
    from workprint.accounts.users import set_password

    with this_installation() as installation:
        set_password(installation.db, OWNER, name, _password())
    print("The password is set.")


@users.command("disable")
def disable(name: str, undo: Annotated[bool, typer.Option("--undo", help="Let them sign in again.")] = False) -> None:
    """Stop a user signing in, and revoke their tokens."""
    from workprint.accounts.users import set_disabled

    with this_installation() as installation:
        set_disabled(installation.db, OWNER, name, not undo)
    print(f"{name} is {'enabled' if undo else 'disabled'}.")


@users.command("list")
def list_users() -> None:
    """List the users."""
    from workprint.accounts.users import list_users

    with this_installation() as installation:
        for user in list_users(installation.db):
            print(f"{user.name}\t{user.role}" + ("\tdisabled" if user.disabled else ""))


@tokens.command("list")
def list_tokens() -> None:
    """List the API tokens."""
    from workprint.accounts.tokens import list_api_tokens

    with this_installation() as installation:
        for each in list_api_tokens(installation.db, OWNER):
            print(f"{each.id}\t{each.user_name}\t{each.created_at:%Y-%m-%d %H:%M}\t{each.label}")


@tokens.command("revoke")
def revoke(token_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Revoke an API token."""
    from workprint.accounts.tokens import revoke_api_token

    with this_installation() as installation:
        revoke_api_token(installation.db, OWNER, token_id)
    print("The token is revoked.")


def _password() -> str:
    import sys

    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")
