"""Makes the one-time link that signs the person at the terminal in as admin."""

from workprint.accounts.principals import OWNER
from workprint.accounts.tokens import issue_login_path
from workprint.contract.settings import Settings
from workprint.server.addresses import Addresses
from workprint.stages import open_installation


def login_url(settings: Settings, addresses: Addresses) -> str:
    with open_installation(settings) as installation:
        return addresses.url(addresses.ports.reviewer) + issue_login_path(installation.db, OWNER)
