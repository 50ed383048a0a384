import pytest

from tests.support import kills
from tests.support.parts import eventually

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("database", "victims"), [("sqlite", 2), ("postgresql", 3)])
def test_kills_at_random_moments_lose_and_change_nothing(database, victims):
    killed, sessions = kills.run(victims * 2, database, seed=1)
    assert len(killed) == victims
    assert sessions >= kills.CANDIDATES


def test_a_killed_server_leaves_no_process_behind(own_server):
    own_server.admin.post("/api/demo/replay-fixture").raise_for_status()
    children = own_server.process.children()
    assert children
    own_server.kill()
    eventually(lambda: not any(child.is_running() and child.status() != "zombie" for child in children))
