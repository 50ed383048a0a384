"""The installation's settings. Each field is read from WORKPRINT_ plus its name in capitals."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
import platformdirs

from workprint.contract.errors import BadInput

PREFIX = "WORKPRINT_"

T = TypeVar("T", bound=msgspec.Struct)


class Settings(msgspec.Struct, frozen=True, kw_only=True):
    data: Path = msgspec.field(default_factory=lambda: platformdirs.user_data_path("workprint", appauthor=False))
    database_url: str | None = None
    public_url: str | None = None
    # The VS Code, VSCodium or code-server program, where the controller would not find it or would pick another.
    editor: str | None = None
    openai_base_url: str | None = None
    openai_api_key: str | None = None
    anthropic_base_url: str | None = None
    anthropic_api_key: str | None = None
    # The model for the AI panel and agents, in place of the provider's newest.
    openai_model: str | None = None
    anthropic_model: str | None = None
    # Days after its end at which a session is erased. Without it, sessions are kept until an admin erases them.
    retention_days: Annotated[int, msgspec.Meta(ge=1, le=36_500)] | None = None
    # A folder with bin/python3 or bin/node for the sandbox, where the system's own will not do.
    sandbox_runtimes: Path | None = None
    # The most that a task's [limits] may ask for.
    sandbox_max_seconds: Annotated[int, msgspec.Meta(ge=1)] = 600
    sandbox_max_memory_mib: Annotated[int, msgspec.Meta(ge=64)] = 8192
    sandbox_max_processes: Annotated[int, msgspec.Meta(ge=8)] = 2048
    # Where tasks' environments are kept, in place of the platform's cache folder.
    environments: Path | None = None
    assistant_api_key: str | None = None
    # The program of the managed browser, where it is not found by itself.
    browser: str | None = None


def load_settings(environment: Mapping[str, str] = os.environ) -> Settings:
    return read_environment(Settings, PREFIX, environment)


def read_environment(shape: type[T], prefix: str, environment: Mapping[str, str]) -> T:
    """Fills each field from the variable named `prefix` plus its name in capitals."""
    given = {name: environment.get(prefix + name.upper(), "").strip() for name in shape.__struct_fields__}
    try:
        return msgspec.convert(
            {name: value for name, value in given.items() if value},
            shape,
            strict=False,
            dec_hook=lambda _, value: Path(value).expanduser().absolute(),
        )
    except msgspec.ValidationError as error:
        problem, _, field = str(error).partition(" - at `$.")
        raise BadInput(f"{prefix}{field.rstrip('`').upper()} is not valid: {problem}.") from None


def settings_environment(settings: Settings) -> dict[str, str]:
    """This process's environment, changed so that a child process loads exactly `settings`."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    values = msgspec.structs.asdict(settings)
    return inherited | {PREFIX + name.upper(): str(value) for name, value in values.items() if value is not None}


def private_folder(data: Path, name: str = "") -> Path:
    """The data folder, or a folder in it, created closed to other accounts."""
    for folder in (data, data / name):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return data / name
