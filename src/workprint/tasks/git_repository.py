"""Reads commits from a git repository that nobody has vouched for.

Only git's commands for reading objects are used, and they run no hooks or filters. An upload's objects and refs are
copied to a new repository first, so git never sees its configuration.
"""

import os
import re
import shutil
import subprocess
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from workprint.contract.errors import BadInput, TooLarge, Unavailable
from workprint.contract.files import FileMode
from workprint.filetree import file_mode
from workprint.tasks.files import MAX_BYTES, MAX_FILES, too_large_error

# A zip holds the files twice, checked out and in its history.
MAX_REPOSITORY_BYTES = 2 * MAX_BYTES
MAX_ZIP_ENTRIES = 200_000
MAX_GIT_SECONDS = 120
# Enough for MAX_FILES lines of `git ls-tree`, each with the longest path.
MAX_LISTING_BYTES = MAX_FILES * 400

_ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_NO_REPLACE_OBJECTS": "1",
    # A partial clone would otherwise fetch missing objects, with a command that its configuration names.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_ALLOC_LIMIT": str(MAX_REPOSITORY_BYTES),
    "LC_ALL": "C",
}
_COPIED_FROM_ZIP = re.compile(
    r"HEAD|packed-refs|shallow|refs(/\w[\w.+@=,-]*)+|objects/([0-9a-f]{2}/[0-9a-f]+|pack/pack-[0-9a-f]+\.(pack|idx))"
)


class TreeEntry(NamedTuple):
    """`mode` is None for a submodule."""

    mode: FileMode | None
    object_id: str
    size: int


class GitRepository:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def resolve(self, ref: str) -> str:
        """The id of the commit that a branch, a tag or an expression such as `main~1` names."""
        # A clone knows most branches only as origin/NAME.
        for name in (ref, f"origin/{ref}") if ref.isprintable() else ():
            found = self.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", allow=1)
            if re.fullmatch(rb"[0-9a-f]+\n", found):
                return found.decode().strip()
        raise BadInput(f"The repository has no commit {ref!r}. Give a commit's id, a branch or a tag.")

    def list_files(self, commit: str) -> dict[str, TreeEntry]:
        listing = self.run("ls-tree", "-r", "-l", "-z", "--full-tree", commit, max_bytes=MAX_LISTING_BYTES)
        entries = {}
        for line in listing.split(b"\0")[:-1]:
            details, _, path = line.partition(b"\t")
            mode, kind, object_id, size = details.decode().split()
            if kind == "blob" and not size.isdecimal():
                raise BadInput("The repository lacks the contents of some files. Use a full clone, not a partial one.")
            entry = TreeEntry(file_mode(int(mode, 8)), object_id, int(size)) if kind == "blob" else None
            entries[path.decode(errors="surrogateescape")] = entry or TreeEntry(None, object_id, 0)
        return entries

    def read_objects(self, entries: Sequence[TreeEntry]) -> dict[str, bytes]:
        """The entries' contents, by object id."""
        sizes = {entry.object_id: entry.size for entry in entries}
        request = "".join(f"{object_id}\n" for object_id in sizes).encode()
        # With an empty header, git puts only a line break before each object and another after it.
        expected = sum(sizes.values()) + 2 * len(sizes)
        output = self.run("cat-file", "--batch=", "--buffer", stdin=request, max_bytes=expected)
        contents, start = {}, 1
        for object_id, size in sizes.items():
            contents[object_id] = output[start : start + size]
            start += size + 2
        if len(output) != expected:
            raise BadInput("The repository is damaged: some of its files cannot be read.")
        return contents

    def run(self, *arguments: str, stdin: bytes = b"", max_bytes: int = MAX_LISTING_BYTES, allow: int = 0) -> bytes:
        """What git prints. `allow` is an exit status that is no failure."""
        if (git := shutil.which("git")) is None:
            raise Unavailable("git is not installed on this machine. Install it, and try again.")
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin)
            given.seek(0)
            # Nothing of the repository's is run, so it may belong to another user, as on a mounted volume.
            command = [git, "-c", "safe.directory=*", "-C", str(self._folder), *arguments]
            variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
            variables |= _ENVIRONMENT
            with subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=errors, env=variables) as run:
                assert run.stdout is not None
                timer = threading.Timer(MAX_GIT_SECONDS, run.kill)
                timer.start()
                try:
                    output = run.stdout.read(max_bytes + 1)
                    if len(output) > max_bytes:
                        raise too_large_error()
                    run.wait()
                finally:
                    timer.cancel()
                    run.kill()
            if run.returncode not in (0, allow):
                errors.seek(0)
                cause = errors.read(500).decode(errors="replace").partition("\n")[0].removeprefix("fatal: ")
                raise BadInput(f"git could not read the repository: {cause or 'it took too long'}.")
        return output


@contextmanager
def open_repository(source: Path) -> Iterator[GitRepository]:
    """`source` is a repository's folder, a git bundle, or a zip of the folder with its .git."""
    if source.is_dir():
        yield GitRepository(source)
        return
    if source.stat().st_size > MAX_REPOSITORY_BYTES:
        raise _repository_too_large_error()
    with source.open("rb") as file:
        is_bundle = re.match(rb"# v\d git bundle\n", file.read(20))
    with tempfile.TemporaryDirectory(prefix="workprint-") as scratch:
        repository = GitRepository(Path(scratch))
        repository.run("init", "--quiet", "--bare", "--template=")
        if is_bundle:
            _copy_bundle(source, repository)
        else:
            _copy_zip(source, Path(scratch))
        yield repository


def _copy_bundle(bundle: Path, repository: GitRepository) -> None:
    refs = repository.run("bundle", "unbundle", str(bundle.resolve())).decode(errors="replace").splitlines()
    commits = {name: commit for commit, _, name in (line.partition(" ") for line in refs)}
    head = commits.pop("HEAD", None) or next(iter(commits.values()), "")
    updates = "".join(f"update {name} {commit}\n" for name, commit in commits.items() if name.startswith("refs/"))
    repository.run("update-ref", "--stdin", stdin=updates.encode())
    repository.run("update-ref", "--no-deref", "--", "HEAD", head)


def _copy_zip(source: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(source) as archive:
            entries = {entry.filename.replace("\\", "/"): entry for entry in archive.infolist()}
            heads = [name for name in entries if f"/{name}".endswith(".git/HEAD")]
            if not heads:
                raise BadInput("This zip has no .git folder, so no history. Zip the whole clone, or use a git bundle.")
            top = min(heads, key=len).removesuffix("HEAD")
            inside = {name.removeprefix(top): entry for name, entry in entries.items() if name.startswith(top)}
            copied = {name: entry for name, entry in inside.items() if _COPIED_FROM_ZIP.fullmatch(name)}
            if len(copied) > MAX_ZIP_ENTRIES or sum(each.file_size for each in copied.values()) > MAX_REPOSITORY_BYTES:
                raise _repository_too_large_error()
            for name, entry in copied.items():
                # For other methods zipfile ignores the size asked for, so a small zip could fill the memory.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise BadInput("The zip is compressed in an unusual way. Make it with the default settings.")
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(entry) as reading, (folder / name).open("wb") as writing:
                    shutil.copyfileobj(reading, writing)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, FileExistsError, IsADirectoryError) as error:
        raise BadInput(f"This is not a git bundle or a zip that can be read ({error}).") from None


def _repository_too_large_error() -> TooLarge:
    return TooLarge(
        f"An uploaded repository may be {MAX_REPOSITORY_BYTES // 2**20} MiB. "
        "Zip a shallow clone, or run `workprint tasks from-git` on its folder."
    )
