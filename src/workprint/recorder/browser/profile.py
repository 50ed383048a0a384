"""The session's browser profile, and its copy of the extension."""

import contextlib
import shutil
import time
from pathlib import Path

import msgspec
import psutil

from workprint.contract.manifests import Manifest
from workprint.recorder.processes import command_line

PREFERENCES = {
    "credentials_enable_service": False,
    "autofill": {"profile_enabled": False, "credit_card_enabled": False},
    "signin": {"allowed": False, "allowed_on_next_startup": False},
    # A new tab would otherwise load a page of the search engine's, which the person never chose.
    "newtab_page_location_override": "about:blank",
    # No page is loaded on a guess at what the person will choose next.
    "net": {"network_prediction_options": 2},
}
# A guest window or a second profile would look like ours and record nothing.
LOCAL_STATE = {"profile": {"browser_guest_enabled": False, "add_person_enabled": False}}

# Windows keeps a file locked for a moment after its process has ended.
DELETE_SECONDS = 10


class BrowserProfile:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.user_data = folder / "profile"
        self.extension = folder / "extension"

    def create(self, manifest: Manifest, inbox_url: str) -> None:
        (self.user_data / "Default").mkdir(parents=True, exist_ok=True)
        (self.user_data / "Default/Preferences").write_bytes(msgspec.json.encode(PREFERENCES))
        (self.user_data / "Local State").write_bytes(msgspec.json.encode(LOCAL_STATE))
        source = Path(__file__).with_name("extension")
        shutil.copytree(source, self.extension, copy_function=shutil.copyfile, dirs_exist_ok=True)
        session = {"inbox": inbox_url, "name": manifest.name, "sites": manifest.allowed_sites}
        (self.extension / "session.js").write_bytes(b"export default " + msgspec.json.encode(session) + b";\n")

    def delete(self) -> None:
        deadline = time.monotonic() + DELETE_SECONDS
        while self._folder.exists() and time.monotonic() < deadline:
            # Delete only once no browser process is left, since one that is still exiting would recreate the folder.
            if not self._end_processes():
                shutil.rmtree(self._folder, ignore_errors=True)
            time.sleep(0.05)

    def _end_processes(self) -> bool:
        left = [pid for pid in psutil.pids() if f"--user-data-dir={self.user_data}" in command_line(pid)]
        for pid in left:
            with contextlib.suppress(psutil.Error):
                psutil.Process(pid).kill()
        return bool(left)
