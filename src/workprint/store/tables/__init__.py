"""The tables, one module for each part of the product."""

import importlib
import pkgutil

from sqlalchemy import MetaData

from workprint.store.schema import metadata


def all_tables() -> MetaData:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return metadata
