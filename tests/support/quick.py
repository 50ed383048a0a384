"""pytest's --quick option, which leaves out every test that needs a heavy program or takes long."""

import pytest

# A test is left out if it uses one of these, directly or through another fixture. Editor tests all use Playwright,
# and `own_server` takes seconds to start a server for one test.
HEAVY_FIXTURES = {"display", "own_server", "playwright", "postgres", "sites", "windows_python"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that are slow or need a heavy program")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes over a second, or starts a heavy program without a fixture")


def is_quick(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return (
        HEAVY_FIXTURES.isdisjoint(item.fixturenames)
        # This fixture asks for `postgres` only while it runs, so that is not among the test's fixtures.
        and parameters.get("new_database") != "postgresql"
        and not item.get_closest_marker("slow")
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)
