"""The defaults for reading this installation's own runs: its pin, its key for grants, and its server's command."""

import os
import re
import sys
from pathlib import Path
from uuid import NAMESPACE_OID, UUID, uuid5

import msgspec
from filelock import FileLock

from workprint.capture import wire
from workprint.capture.files import write_atomically
from workprint.capture.grants import RunAccess, SealedGrant, seal
from workprint.capture.pins import NO_TOOLS, RESOURCES, Contract, Pin, Source, build_contract, digest
from workprint.contract.errors import BadInput, NotFound
from workprint.contract.reading import read_json
from workprint.contract.settings import private_folder
from workprint.contract.signing import SigningKey

SERVER_NAME = "workprint-capture"
# Grants are tied to this version. It is separate from the package's, so that they stay valid after an upgrade.
SERVER_VERSION = "1.0.0"

# -P keeps the working directory, which may be a candidate's, off the import path.
SERVE_COMMAND = (sys.executable, "-P", "-m", "workprint", "capture", "serve")


class _KeyFile(msgspec.Struct):
    key: wire.Sha256
    format: int = 1


def own_contract() -> Contract:
    source = Source("workprint", f"capture-{SERVER_VERSION}", SERVER_NAME, SERVER_VERSION, "2025-06-18")
    resources = msgspec.convert(RESOURCES, dict[str, str | int])
    pin = Pin("workprint/capture-pin@1", "production", digest(NO_TOOLS), source, resources, ("desktop-capture",))
    return build_contract(pin)


def own_key(data: Path) -> SigningKey:
    # Stored outside the capture folder, because backups include keys but not runs.
    path = private_folder(data, "keys") / "grant-key.json"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write_atomically(path, msgspec.json.encode(_KeyFile(SigningKey.generate().to_text())))
    return SigningKey.from_text(read_json(path.read_bytes(), _KeyFile, str(path)).key)


def own_machine(key: SigningKey) -> UUID:
    """An id for this installation. It comes from the key, as host names and addresses change and are personal."""
    return uuid5(NAMESPACE_OID, key.public)


def issue_grant(data: Path, run_id: str, contract: Contract | None = None, machine: UUID | None = None) -> Path:
    """Seals a grant with this installation's key, and keeps it where `local_access` looks."""
    path = _grant_path(data, run_id)
    key = own_key(data)
    sealed = seal(key, contract or own_contract(), run_id, machine or own_machine(key))
    private_folder(data, "capture")
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, msgspec.json.format(msgspec.json.encode(sealed)))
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
    """Access to a run. Each argument that is left out defaults to this installation's own."""
    sealed = read_json((grant or find_grant(data, run_id)).read_bytes(), SealedGrant, "The grant")
    if run_id not in (None, sealed.grant.run_id):
        raise BadInput(f"The grant is for run {sealed.grant.run_id}, not {run_id}.")
    return RunAccess(
        contract=contract or own_contract(),
        sealed=sealed,
        issuer=issuer or own_key(data).public,
        machine=machine or own_machine(own_key(data)),
        command=command or SERVE_COMMAND,
        # Only our own server inherits the environment, which can hold API keys.
        environment={**({} if command else os.environ), "WORKPRINT_DATA": str(data.absolute())},
    )


def _grant_path(data: Path, run_id: str) -> Path:
    if not re.fullmatch(wire.RUN_ID, run_id):
        raise BadInput(f"{run_id[:60]!r} is not a run id. Give the lowercase UUID that the recorder printed.")
    return data / "capture" / "grants" / f"{run_id}.json"
