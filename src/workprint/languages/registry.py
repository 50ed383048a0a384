"""Finds the languages in supported/, and says which one a file is written in."""

import importlib
import pkgutil
from functools import cache

from workprint.languages import plain, supported
from workprint.languages.language import Language

_DATA_SUFFIXES = frozenset(
    ".md .markdown .rst .txt .csv .tsv .json .jsonl .log .lock .sum .map .svg .xml .out .gitignore".split()
)
_HASH_SUFFIXES = frozenset(".rb .pl .r .jl .ex .exs .yml .yaml .toml .cfg .ini .ps1 .mk makefile dockerfile".split())


@cache
def all_languages() -> dict[str, Language]:
    """Every supported language, by its name."""
    names = sorted(module.name for module in pkgutil.iter_modules(supported.__path__))
    found = [importlib.import_module(f"{supported.__name__}.{name}").LANGUAGE for name in names]
    return {language.name: language for language in found}


def label_of(name: str) -> str:
    language = all_languages().get(name)
    return language.label if language else name


def suffix_of(path: str) -> str:
    """In lower case and with its dot, or the whole name of a file that has none."""
    name = path.rpartition("/")[2].lower()
    return name[max(name.rfind("."), 0) :]


def language_of(path: str) -> Language | None:
    return _by_suffix().get(suffix_of(path))


def suffix_for_fence(tag: str) -> str | None:
    """A suffix of the language that a Markdown code fence names, if it is a supported one."""
    tag = tag.lower()
    if f".{tag}" in _by_suffix():
        return f".{tag}"
    named = (each for each in all_languages().values() if tag == each.name or tag in each.aliases)
    return next((suffix for language in named for suffix in language.grammars), None)


def scanner_of(path: str) -> plain.Scanner:
    if language := language_of(path):
        return plain.scanner_for(language.delimiters)
    return plain.scanner_for(plain.HASH_STYLE if suffix_of(path) in _HASH_SUFFIXES else plain.SLASH_STYLE)


def is_source(path: str) -> bool:
    """Whether the file holds code of any language, rather than prose or data."""
    return suffix_of(path) not in _DATA_SUFFIXES and not path.lower().endswith("-lock.yaml")


@cache
def _by_suffix() -> dict[str, Language]:
    return {suffix: language for language in all_languages().values() for suffix in language.grammars}
