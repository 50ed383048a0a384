"""The entry point: finds the command, and turns a refusal into a line on stderr and exit status 1."""

import atexit
import gc
import importlib
import io
import pkgutil
import sys

import typer

from workprint.cli import commands
from workprint.contract.errors import WorkprintError


def build_cli() -> typer.Typer:
    """Joins the `app` of every module in `commands`."""
    cli = typer.Typer(
        help="Record, score and review AI-assisted coding sessions.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        cli.add_typer(importlib.import_module(f"{commands.__name__}.{module.name}").app)
    return cli


def main() -> None:
    # Reduce garbage collection, which by default takes a third of a short command's time in imports and at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # A pipe on Windows would otherwise get the legacy code page, which cannot hold every name.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        sys.exit(build_cli()(prog_name="workprint", standalone_mode=False))
    except typer.TyperException as error:
        print(error.format_message(), "Add --help to see how to call it.", sep="\n", file=sys.stderr)
        sys.exit(error.exit_code)
    except typer.Abort:
        sys.exit(1)
    except WorkprintError as error:
        sys.exit(f"workprint: {error}")
    except OSError as error:
        sys.exit(f"workprint: {error.filename}: {error.strerror}." if error.filename else f"workprint: {error}")
