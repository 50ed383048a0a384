"""Screenshots of the managed windows, where a manifest enables them."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

ManagedWindow = Literal["editor", "browser"]

# As base64, still under the 1 MB that reverse proxies allow by default.
MAX_SCREENSHOT_BYTES = 700_000


class NewFrame(Struct):
    window: ManagedWindow
    # By the candidate's clock, as event timestamps are, so that the two line up.
    captured_at: Annotated[datetime, Meta(tz=True)]
    sha256: str
    png: bytes

    def __post_init__(self) -> None:
        if not datetime(2000, 1, 1, tzinfo=UTC) <= self.captured_at < datetime(9000, 1, 1, tzinfo=UTC):
            raise ValueError("captured_at must lie between the years 2000 and 9000")


class StoredFrame(Struct):
    id: int
    captured_at: datetime
    received_at: datetime
    window: ManagedWindow
    width: int
    height: int
    sha256: str
    url: str
