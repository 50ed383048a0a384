"""Tasks with environments, the cache that tests share so that each toolchain is fetched once, and a mirror."""

import hashlib
import io
import json
import os
import tarfile
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.parts import CACHE
from workprint.contract.environments import TaskLimits
from workprint.contract.settings import load_settings
from workprint.contract.tasks import Task, Terms
from workprint.filetree import overlay
from workprint.sandbox.bubblewrap import run_sandboxed
from workprint.sandbox.cache import remove_folder
from workprint.sandbox.environments import prepare_environment
from workprint.sandbox.limits import task_limits

# Root starts its sandboxes as another user, who may not enter root's home.
SHARED_ENVIRONMENTS = (Path("/var/cache/workprint-test") if os.geteuid() == 0 else CACHE) / "environments"


def make_task(command, starter=None, packages=(), setup=None, language="python", **limits):
    terms = Terms("t", "T", language, 30, command, packages=list(packages), setup=setup, limits=TaskLimits(**limits))
    return Task(terms, "Do it.", starter or {"note.txt": "starter"}, {}, [])


def run_task(task, changes=None, command=None, **options):
    """Runs the test command on the starter with these changes. What it prints is in the result's `stderr`."""
    settings = load_settings()
    return run_sandboxed(
        settings,
        ["sh", "-c", command or task.terms.test_command],
        overlay(task.starter, changes or {}),
        task_limits(settings, task.terms),
        environment=prepare_environment(settings, task),
        stdout="merge",
        **options,
    )


@contextmanager
def empty_cache():
    """Not under pytest's own folder, which only its owner may enter."""
    folder = Path(tempfile.mkdtemp())
    try:
        folder.chmod(0o755)
        yield folder / "environments"
    finally:
        remove_folder(folder)


class Registry(ThreadingHTTPServer):
    """A package mirror on loopback. It serves `files`, by path."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _RegistryHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.requests = {}, []

    def publish_conda(self, name, version, padding=0):
        """A package whose one program prints its version."""
        script = f"#!/bin/sh\necho {name} {version}\nexit\n".encode() + b"#" * padding
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
        index["noarch"] = "generic"
        paths = {"paths_version": 1, "paths": [{"_path": f"bin/{name}", "path_type": "hardlink"}]}
        info = {"info/index.json": json.dumps(index).encode(), "info/paths.json": json.dumps(paths).encode()}
        archive, file_name = tarred({f"bin/{name}": script, **info}, "bz2"), f"{name}-{version}-0.tar.bz2"
        listing = json.loads(self.files.get("/conda-forge/noarch/repodata.json", '{"packages": {}}'))
        listing["packages"][file_name] = index | {"sha256": hashlib.sha256(archive).hexdigest()}
        self.files["/conda-forge/noarch/repodata.json"] = json.dumps(listing).encode()
        self.files[f"/conda-forge/noarch/{file_name}"] = archive


class _RegistryHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(body or b"")))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def serving_registry():
    with Registry() as registry:
        threading.Thread(target=registry.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield registry
        finally:
            registry.shutdown()


def tarred(files, compression):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode=f"w:{compression}") as writing:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = len(data), 0o755, 10**9
            writing.addfile(member, io.BytesIO(data))
    return archive.getvalue()
