"""The `score` command, which scores a session file without a server."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def score(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A session file: JSON, or one event on each line.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole result as JSON.")] = False,
) -> None:
    """Score a session file. Needs no server and stores nothing."""
    import msgspec

    from workprint.analysis.score import analyse
    from workprint.cli.summary import print_result
    from workprint.contract.reading import read_record

    result = analyse(read_record(file.read_bytes()))
    if as_json:
        typer.echo(msgspec.json.encode(result))
    else:
        print_result(result)
