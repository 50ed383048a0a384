"""Opens the installation that the environment names, for a command."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from workprint.server.installation import Installation


def this_installation() -> "Installation":
    from workprint.contract.settings import load_settings
    from workprint.stages import open_installation

    return open_installation(load_settings())
