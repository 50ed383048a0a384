import pytest

from tests.support.pages import signed_in
from tests.support.server import serving

ANSWER = "def add(first, second):\n    total = first + second\n    return round(total, 2)\n"
UNSEEN = "".join(f"def scale_{n}(values):\n    return [value * {n} for value in values if value]\n" for n in range(9))


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One server on SQLite for all the browser tests."""
    with serving(tmp_path_factory.mktemp("site")) as server:
        yield server


@pytest.fixture
def admin(chromium, site):
    with signed_in(chromium, site) as page:
        yield page


@pytest.fixture(scope="session")
def stories():
    class Stories:
        @staticmethod
        def corrects_an_answer(session):
            session.types("import math\n").asks("Write add, and round it", f"Here:\n```python\n{ANSWER}```")
            session.pastes(ANSWER).saves().tests(passed=False, output="assert 0.33 == 0.333").waits(30)
            session.replaces("2)", "3)").saves().tests()

        @staticmethod
        def pastes_from_nowhere(session):
            session.emit("ide", "ide.extensions.active", extensions=["GitHub.copilot"]).types("import math\n")
            session.pastes(UNSEEN).saves().idles(90)

    return Stories
