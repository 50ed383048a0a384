"""One cache of downloads and built environments for all tests, so that each toolchain is fetched once."""

import os
from pathlib import Path

from tests.support.parts import CACHE

# Root starts its sandboxes as another user, who may not enter root's home.
SHARED_ENVIRONMENTS = (Path("/var/cache/workprint-test") if os.geteuid() == 0 else CACHE) / "environments"
