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
    environment.globals.update(words=words, signal_titles=signal_titles)
    return environment


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)
