"""The command line for each kind of editor, and the argument by which its processes are recognised later."""

import os
import re
import secrets
from pathlib import Path
from urllib.parse import quote

import httpx
from argon2 import PasswordHasher

from workprint.contract.errors import Unavailable
from workprint.recorder.editor import EXTENSION_ID
from workprint.recorder.editor.profile import EditorProfile


class DesktopLaunch:
    """VS Code or VSCodium, in a window of its own."""

    def __init__(self, profile: EditorProfile, workspace: Path) -> None:
        self._profile = profile
        self._workspace = workspace
        # Only this session's editor has this on its command line, so its processes are found by it.
        self.identifying_argument = f"--user-data-dir={profile.folder}"

    def arguments(self) -> list[str]:
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        return [
            self.identifying_argument,
            f"--extensions-dir={self._profile.extensions}",
            # From 1.118, every profile would otherwise share one store, which holds the person's GitHub sign-in.
            f"--shared-data-dir={self._profile.folder / 'shared'}",
            f"--enable-proposed-api={EXTENSION_ID}",
            "--disable-workspace-trust",
            "--skip-welcome",
            "--skip-release-notes",
            "--sync=off",
            "--new-window",
            *(["--no-sandbox"] if as_root else []),
            str(self._workspace),
        ]


class CodeServerLaunch:
    """code-server, on a free loopback port and behind a password that only the controller knows."""

    def __init__(self, profile: EditorProfile, workspace: Path) -> None:
        self._workspace = workspace
        self._config = profile.folder / f"workprint-{profile.folder.parent.name}.yaml"
        self._log = profile.folder / "launch.log"
        # Only this session's editor has this on its command line, so its processes are found by it.
        self.identifying_argument = f"--config={self._config.name}"

    def arguments(self) -> list[str]:
        """Writes the configuration too. Paths are relative, because some launch scripts split them at spaces."""
        password = f"p{secrets.token_hex(16)}"
        # Without a hash to compare cookies with, code-server runs Argon2 for each of the hundreds of files it serves.
        hashed = PasswordHasher().hash(password)
        self._config.write_text(
            f"bind-addr: 127.0.0.1:0\nauth: password\nhashed-password: {hashed}\npassword: {password}\n"
        )
        return [
            self.identifying_argument,
            "--user-data-dir=.",
            "--extensions-dir=extensions",
            "--disable-workspace-trust",
            "--disable-telemetry",
            "--disable-update-check",
            "--disable-getting-started-override",
        ]

    def address(self) -> str | None:
        """None until it listens."""
        log = self._log.read_text(encoding="utf-8", errors="replace") if self._log.exists() else ""
        found = re.search(r"listening on (http://127\.0\.0\.1:\d+)", log)
        return found[1] if found else None

    def sign_in(self) -> tuple[str, str]:
        """Logs in to code-server.

        Returns its URL and a Set-Cookie header, which works there as cookies ignore ports.
        """
        address = self.address()
        try:
            password = self._config.read_text().split()[-1]
            answer = httpx.post(f"{address}/login", data={"password": password}, trust_env=False, timeout=60)
            return f"{address}/?folder={quote(str(self._workspace))}", answer.headers["Set-Cookie"]
        except (OSError, httpx.HTTPError, KeyError):
            raise Unavailable("The editor is not running. Go back to the Workprint page and reopen it.") from None
