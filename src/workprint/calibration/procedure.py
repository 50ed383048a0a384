"""Calibrate, review, freeze: thresholds count only once a named person chose them from known data and they are signed.

Nothing here reads a clock, a file or a database. Each record is a Struct, which the caller stores as JSON.
"""

import hashlib
from datetime import datetime
from typing import Annotated, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from workprint.contract.errors import BadInput, Conflict
from workprint.contract.signing import SigningKey, is_signed_by

T = TypeVar("T")

AwareDatetime = Annotated[datetime, Meta(tz=True)]


class Basis(Struct, frozen=True, forbid_unknown_fields=True):
    """What a calibration rests on: its subject, and digests of the data, the method and the model that it used."""

    subject: str
    data_digest: str
    method_digest: str
    model_digest: str
    samples: int


class Review(Struct, Generic[T], frozen=True, forbid_unknown_fields=True):
    basis: Basis
    thresholds: T
    reviewer: str
    reviewed_at: AwareDatetime
    note: str = ""
    format: Literal[1] = 1


class FrozenThresholds(Struct, Generic[T], frozen=True, forbid_unknown_fields=True):
    """One version of a subject's thresholds. `previous` is the digest of the version that it replaces."""

    review: Review[T]
    version: int
    frozen_at: AwareDatetime
    previous: str | None
    public_key: str
    signature: str = ""
    format: Literal[1] = 1


def digest(value: object) -> str:
    """The SHA-256 of anything that msgspec can encode. It survives a round trip through JSON."""
    return hashlib.sha256(_canonical(value)).hexdigest()


def review(basis: Basis, thresholds: T, reviewer: str, now: datetime, note: str = "") -> Review[T]:
    if not reviewer.strip():
        raise BadInput("A review needs the name of the person who approves it.")
    return Review(basis, thresholds, reviewer.strip(), now, note)


def freeze(
    reviewed: Review[T], current: Basis, latest: FrozenThresholds[T] | None, key: SigningKey, now: datetime
) -> FrozenThresholds[T]:
    """Signs the next version. `current` is the calibration as it is now; `latest` is the version in force, if any."""
    if changed := _differences(reviewed.basis, current):
        raise Conflict(f"The calibration's {changed} changed after {reviewed.reviewer} reviewed it. Review it again.")
    if latest is not None and digest(latest.review) == digest(reviewed):
        raise Conflict(f"This review is already frozen as version {latest.version}. Review again to change thresholds.")
    version, previous = (1, None) if latest is None else (latest.version + 1, digest(latest))
    unsigned = FrozenThresholds(reviewed, version, now, previous, key.public)
    return msgspec.structs.replace(unsigned, signature=key.sign(_signed_part(unsigned)))


def verify(frozen: FrozenThresholds[T], public_key: str, used_at: datetime) -> T:
    """The thresholds, if `public_key` signed exactly these, no later than `used_at`."""
    name = f"Version {frozen.version} of the thresholds"
    if frozen.public_key != public_key:
        raise Conflict(f"{name} was signed by another installation. Review and freeze them here.")
    if not is_signed_by(public_key, frozen.signature, _signed_part(frozen)):
        raise Conflict(f"{name} was altered after it was signed. Review and freeze them again.")
    if frozen.frozen_at > used_at:
        raise Conflict(f"{name} was frozen after the run began. Freeze first, then start a new run.")
    return frozen.review.thresholds


def _differences(then: Basis, now: Basis) -> str:
    names = [name for name in Basis.__struct_fields__ if getattr(then, name) != getattr(now, name)]
    return " and ".join(name.removesuffix("_digest") for name in names)


def _signed_part(frozen: FrozenThresholds[T]) -> bytes:
    # The same key signs other things, such as grants. The prefix keeps those signatures from being valid here.
    return b"workprint frozen thresholds\n" + _canonical(msgspec.structs.replace(frozen, signature=""))


def _whole_if_possible(text: str) -> float | int:
    number = float(text)
    return int(number) if number.is_integer() else number


# A float field set to 70 reads back from storage as 70.0. Whole floats are hashed as integers, so the two agree.
_decode_plain = msgspec.json.Decoder(float_hook=_whole_if_possible).decode


def _canonical(value: object) -> bytes:
    return msgspec.json.encode(_decode_plain(msgspec.json.encode(value, order="sorted")), order="sorted")
