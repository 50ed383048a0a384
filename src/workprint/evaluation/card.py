"""Runs the sections, and puts each one's table between its markers in the model card."""

import importlib
import pkgutil

from workprint.contract.errors import BadInput
from workprint.evaluation import sections
from workprint.evaluation.datasets import DataSets
from workprint.evaluation.figures import Figure


def section_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(sections.__path__)]


def measure(name: str, data: DataSets) -> list[Figure]:
    figures: list[Figure] = importlib.import_module(f"{sections.__name__}.{name}").measure(data)
    return figures


def table(figures: list[Figure]) -> str:
    rows = ["| Measure | Result | 95% interval | Goal | Over |", "|---|---|---|---|---|"]
    for figure in figures:
        style = figure.style
        goals = [(figure.at_least, "or more"), (figure.at_most, "or less")]
        goal = ", ".join(f"{bound:{style}} {side}" for bound, side in goals if bound is not None)
        result = f"{figure.estimate:{style}}{'' if figure.met else ' (missed)'}"
        rows.append(
            f"| {figure.name} | {result} | {figure.low:{style}} to {figure.high:{style}} | {goal} | {figure.basis} |"
        )
    return "\n".join(rows)


def with_table(card: str, name: str, figures: list[Figure]) -> str:
    """The card with one section's table replaced. The words around it are written by hand, and are kept."""
    opening, closing = f"<!-- figures: {name} -->", "<!-- end -->"
    before, _, rest = card.partition(opening)
    _, closed, after = rest.partition(closing)
    if not closed:
        raise BadInput(f"The model card has no place for {name}. Add the lines {opening} and {closing} to it.")
    return f"{before}{opening}\n{table(figures)}\n{closing}{after}"
