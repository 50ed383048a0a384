"""This installation as a deployment: its own pin, its key for grants, and the command of its own server."""

import os
import re
import sys
from pathlib import Path
from uuid import NAMESPACE_OID, UUID, uuid5

import msgspec
from filelock import FileLock

from workprint.capture import wire
from workprint.capture.files import publish
from workprint.capture.grants import RunAccess, SealedGrant, seal
from workprint.capture.pins import NO_TOOLS, RESOURCES, Contract, Pin, Source, build_contract, digest
from workprint.contract.errors import BadInput, NotFound
from workprint.contract.reading import read_json
from workprint.contract.settings import private_folder
from workprint.contract.signing import SigningKey

SERVER_NAME = "workprint-capture"
# Apart from the package's version, so that an upgrade which leaves the server as it is keeps every grant good.
SERVER_VERSION = "1.0.0"

# -P keeps the working directory, which may be a candidate's, off the import path.
SERVE_COMMAND = (sys.executable, "-P", "-m", "workprint", "capture", "serve")


class _KeyFile(msgspec.Struct):
    key: wire.Sha256
    format: int = 1


def own_contract() -> Contract:
    source = Source("workprint", f"capture-{SERVER_VERSION}", SERVER_NAME, SERVER_VERSION, "2025-06-18")
    resources = msgspec.convert(RESOURCES, dict[str, str | int])
    return build_contract(
        Pin("workprint/capture-pin@1", "production", digest(NO_TOOLS), source, resources, ("desktop-capture",))
    )


def own_key(data: Path) -> SigningKey:
    # Apart from the runs, because a backup keeps it and not them.
    path = private_folder(data, "keys") / "grant-key.json"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            publish(path, msgspec.json.encode(_KeyFile(SigningKey.generate().to_text())))
    return SigningKey.from_text(read_json(path.read_bytes(), _KeyFile, str(path)).key)


def own_machine(key: SigningKey) -> UUID:
    """Names this installation. Host names and network addresses change, and would say more than is needed."""
    return uuid5(NAMESPACE_OID, key.public)


def issue_grant(data: Path, run_id: str, contract: Contract | None = None, machine: UUID | None = None) -> Path:
    """Seals a grant with this installation's key, and keeps it where `local_access` looks."""
    path = _grant_path(data, run_id)
    key = own_key(data)
    sealed = seal(key, contract or own_contract(), run_id, machine or own_machine(key))
    private_folder(data, "capture")
    path.parent.mkdir(exist_ok=True)
    publish(path, msgspec.json.format(msgspec.json.encode(sealed)))
    return path


def find_grant(data: Path, run_id: str | None = None) -> Path:
    """The grant for a run, or the one that was issued last."""
    if run_id is None:
        grants = (data / "capture" / "grants").glob("*.json")
        if newest := max(grants, key=lambda path: path.stat().st_mtime_ns, default=None):
            return newest
        raise NotFound("Nothing has been recorded yet. Start with: workprint capture record --seconds 5")
    if not (path := _grant_path(data, run_id)).is_file():
        raise NotFound(f"There is no grant for run {run_id}. Seal one with: workprint capture grant {run_id}")
    return path


def local_access(
    data: Path,
    run_id: str | None = None,
    *,
    contract: Contract | None = None,
    grant: Path | None = None,
    issuer: str | None = None,
    machine: UUID | None = None,
    command: list[str] | None = None,
) -> RunAccess:
    """Access to a run. Whatever is not given is this installation's own."""
    sealed = read_json((grant or find_grant(data, run_id)).read_bytes(), SealedGrant, "The grant")
    if run_id not in (None, sealed.grant.run_id):
        raise BadInput(f"The grant is for run {sealed.grant.run_id}, not {run_id}.")
    return RunAccess(
        contract=contract or own_contract(),
        sealed=sealed,
        issuer=issuer or own_key(data).public,
        machine=machine or own_machine(own_key(data)),
        command=command or SERVE_COMMAND,
        # Another maker's server has no business with our environment, which can hold API keys.
        environment={**({} if command else os.environ), "WORKPRINT_DATA": str(data.absolute())},
    )


def _grant_path(data: Path, run_id: str) -> Path:
    if not re.fullmatch(wire.RUN_ID, run_id):
        raise BadInput(f"{run_id[:60]!r} is not a run id. Give the lowercase UUID that the recorder printed.")
    return data / "capture" / "grants" / f"{run_id}.json"
