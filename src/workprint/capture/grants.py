"""A grant is a signed permission to read one run, on one machine, from the server that one pin describes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal
from uuid import UUID

from workprint.capture import wire
from workprint.capture.pins import Contract, Pin, canonical, digest
from workprint.contract.errors import Forbidden
from workprint.contract.signing import SigningKey, is_signed_by


class Grant(wire.StrictRecord, frozen=True):
    schema: Literal["workprint/capture-grant@1"]
    run_id: wire.RunId
    machine: UUID
    contract_sha256: wire.Sha256
    # The contract's digest leaves out activation and workloads, and those must not be editable either.
    pin_sha256: wire.Sha256


class SealedGrant(wire.StrictRecord, frozen=True):
    grant: Grant
    signature: str


def seal(key: SigningKey, contract: Contract, run_id: str, machine: UUID) -> SealedGrant:
    grant = Grant("workprint/capture-grant@1", run_id, machine, contract.sha256, digest(contract.pin))
    return SealedGrant(grant, key.sign(canonical(grant)))


@dataclass(frozen=True, kw_only=True)
class RunAccess:
    """What is needed to read a run. Raises Forbidden unless the grant matches the issuer, the pin and the machine."""

    contract: Contract
    sealed: SealedGrant
    # The public key of whoever may issue grants.
    issuer: str
    # The machine or VM that `command` connects to, as stated by the caller. It cannot be verified.
    machine: UUID
    command: Sequence[str]
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        grant = self.sealed.grant
        if not is_signed_by(self.issuer, self.sealed.signature, canonical(grant)):
            raise Forbidden("The grant was edited, or sealed by another key. Give its issuer's key with --issuer.")
        if (grant.contract_sha256, grant.pin_sha256) != (self.contract.sha256, digest(self.pin)):
            raise Forbidden("The grant is for another pin. Use that pin, or seal a new one: workprint capture grant.")
        if grant.machine != self.machine:
            raise Forbidden("The grant is for another machine. Name the server's machine with --machine.")

    @property
    def pin(self) -> Pin:
        return self.contract.pin

    @property
    def contract_sha256(self) -> str:
        return self.contract.sha256

    @property
    def run_id(self) -> str:
        return self.sealed.grant.run_id
