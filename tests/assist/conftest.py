import pytest

from workprint.assist.store import QualificationStore
from workprint.contract.settings import load_settings


@pytest.fixture
def store():
    return QualificationStore(load_settings().data)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "calibration é"
