"""The template environment. Everything that a template prints is escaped."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workprint.console import formats, signal_titles, words

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC = Path(__file__).parent / "static"


@functools.cache
def _environment() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("workprint.console"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(formats.FILTERS)
    environment.globals.update(words=words, signal_titles=signal_titles, scripts_in=_scripts_in)
    return environment


@functools.cache
def _scripts_in(folder: str) -> list[str]:
    """For preloading: a browser otherwise finds a page's modules one level of imports at a time."""
    return sorted(f"/static/{folder}/{file.name}" for file in (STATIC / folder).glob("*.js"))


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)
