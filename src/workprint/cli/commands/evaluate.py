"""The `evaluate` command, which measures scoring on public data sets."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


class Half(StrEnum):
    held_out = "held-out"
    tuning = "tuning"
    all = "all"


@app.command()
def evaluate(
    data: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The folder of public data sets.")],
    section: Annotated[list[str] | None, typer.Option(help="Measure only this section. May be repeated.")] = None,
    card: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="Write the tables into this model card.")
    ] = None,
    half: Annotated[Half, typer.Option(help="Which people and tasks to measure on.")] = Half.held_out,
    limit: Annotated[int | None, typer.Option(min=1, help="For a quick run: at most this many of each.")] = None,
) -> None:
    """Measure scoring on public data, and write the model card's figures. Exits with 1 if a goal is missed."""
    from workprint.contract.errors import WorkprintError
    from workprint.evaluation.card import measure, section_names, table, with_table
    from workprint.evaluation.datasets import DataSets

    if unknown := set(section or ()).difference(section_names()):
        raise typer.BadParameter(f"There is no section {min(unknown)}. Choose from {', '.join(section_names())}.")
    if card and (limit or half != Half.held_out):
        raise typer.BadParameter("The model card reports the whole held-out half. Leave out --limit and --half.")
    sets, missed = DataSets(data, half.value, limit), []
    for name in section or section_names():
        figures = measure(name, sets)
        typer.echo(f"## {name}\n\n{table(figures)}\n")
        missed += [figure.name for figure in figures if not figure.met]
        if card:
            card.write_text(with_table(card.read_text(encoding="utf-8"), name, figures), encoding="utf-8", newline="\n")
    if missed:
        raise WorkprintError(f"Goals missed: {'; '.join(missed)}.")
