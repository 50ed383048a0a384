import gc
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.environments import SHARED_ENVIRONMENTS

ROOT = Path(__file__).parents[1]

pytest_plugins = [
    "tests.support.displays",
    "tests.support.postgres",
    "tests.support.quick",
    "tests.support.server",
    "tests.support.sites",
    "tests.support.wine",
]

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
settings.load_profile("seeded")
# With every test module loaded, a full collection is slow.
gc.set_threshold(20_000)


def pytest_sessionstart():
    """Rebuilds stale JavaScript bundles, with which the editor fails silently and its tests only time out."""
    built = ROOT / "src/workprint/recorder/extension/vendor/privacy.js"
    sources = [ROOT / "package.json", *ROOT.glob("bundles/**/*.*"), *ROOT.glob("src/workprint/privacy/*.*")]
    sources += [ROOT / "src/workprint/languages/programs.json", *ROOT.glob("src/workprint/ai_panel/*.*")]
    if not built.exists() or any(source.stat().st_mtime > built.stat().st_mtime for source in sources):
        subprocess.run(["npm", "run", "--silent", "bundle"], cwd=ROOT, check=True)


@pytest.fixture(autouse=True)
def _own_data_folder(tmp_path, monkeypatch):
    """No test reads the developer's settings or writes to their installation."""
    for name in list(os.environ):
        if name.startswith(("WORKPRINT_", "ASSESSMENT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WORKPRINT_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("WORKPRINT_ENVIRONMENTS", str(SHARED_ENVIRONMENTS))


@pytest.fixture(scope="session")
def shared():
    """The public test sets, which are kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the public test sets are not in ../shared")
    return folder
