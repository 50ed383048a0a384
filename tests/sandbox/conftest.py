import pytest

from tests.support.environments import empty_cache, serving_registry


@pytest.fixture
def cache(monkeypatch):
    with empty_cache() as folder:
        monkeypatch.setenv("WORKPRINT_ENVIRONMENTS", str(folder))
        yield folder


@pytest.fixture
def registry():
    with serving_registry() as running:
        yield running


@pytest.fixture
def channel(registry, cache, tmp_path, monkeypatch):
    """A mirror of conda-forge, named in conda's settings, that has `tool` 1.0."""
    (tmp_path / "condarc").write_text(f"mirrored_channels:\n  conda-forge: [{registry.url}/conda-forge]\n")
    monkeypatch.setenv("CONDARC", str(tmp_path / "condarc"))
    registry.publish_conda("tool", "1.0")
    return registry
