"""Notices when a file on disk goes back to an earlier text, as after `git checkout` to another branch and back."""

from collections import defaultdict, deque

from workprint.analysis.origins.passages import Passage
from workprint.analysis.replay.model import RoundTrip

# How many of a file's overwritten texts are kept. This bounds the memory that an agent's many rewrites take.
MAX_EARLIER_TEXTS = 8


class EarlierTexts:
    def __init__(self) -> None:
        self.round_trips: list[RoundTrip] = []
        self._overwritten: defaultdict[str, deque[tuple[int, Passage]]] = defaultdict(
            lambda: deque(maxlen=MAX_EARLIER_TEXTS)
        )

    def overwrite(self, path: str, position: int, old: Passage, new_text: str) -> Passage | None:
        """Notes a write to disk, and gives the earlier text that it restores, if any. A missing file is empty."""
        earlier = self._overwritten[path]
        left_at, restored = next((each for each in earlier if each[1].text == new_text), (position, None))
        earlier.appendleft((position, old))
        if restored is not None:
            self.round_trips.append(RoundTrip(path, left_at, position))
        return restored
