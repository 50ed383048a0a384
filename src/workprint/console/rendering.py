"""The template environment. Everything that a template prints is escaped."""

import functools
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from workprint.console import formats, signal_titles, words
from workprint.languages.registry import label_of

if TYPE_CHECKING:
    from jinja2 import Environment

STATIC = Path(__file__).parent / "static"
FORM_KEY = "form_key"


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
    environment.filters.update(formats.FILTERS, language_label=label_of)
    environment.globals.update(words=words, signal_titles=signal_titles, scripts_in=_scripts_in, form_key=_form_key)
    return environment


@functools.cache
def _scripts_in(folder: str) -> list[str]:
    """For preloading: a browser otherwise finds a page's modules one level of imports at a time."""
    return sorted(f"/static/{folder}/{file.name}" for file in (STATIC / folder).glob("*.js"))


def _form_key() -> Markup:
    """The hidden field by which `console.once` knows a form that is sent twice."""
    return Markup('<input type="hidden" name="{}" value="{}">').format(FORM_KEY, secrets.token_hex(16))


def render(template: str, /, **values: Any) -> str:
    return _environment().get_template(template).render(values)
