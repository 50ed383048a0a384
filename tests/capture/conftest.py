import sys
from pathlib import Path

import pytest

from tests.support.capture_faults import RUN
from workprint.capture.local import issue_grant, local_access


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def server_log(tmp_path):
    return tmp_path / "asked.log"


@pytest.fixture
def faulty_command(server_log, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    return lambda fault: [sys.executable, "-S", "-m", "tests.support.capture_server", fault, str(server_log)]


@pytest.fixture
def faulty(data, faulty_command):
    """Access to a run on a server with the named fault."""

    def access(fault, contract=None):
        issue_grant(data, RUN, contract)
        return local_access(data, RUN, contract=contract, command=faulty_command(fault))

    return access
