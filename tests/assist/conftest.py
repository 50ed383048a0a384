import pytest

from workprint.assist.ledger import Ledger
from workprint.contract.settings import load_settings


@pytest.fixture
def ledger():
    return Ledger(load_settings().data)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "calibration é"
