"""The manual's nginx configuration, in real nginx."""

import re
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.support.hiring import invite
from tests.support.parts import eventually, free_port, program

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[1] / "docs/deployment.md"


@contextmanager
def nginx(folder, upstream):
    """Gives its address. Only the ports, the log folder and TLS differ from the manual."""
    site = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    site = re.sub(r"ssl_certificate.*", "", site).replace("443 ssl", f"127.0.0.1:{(port := free_port())}")
    site = site.replace("http://127.0.0.1:4010", upstream).replace("/var/log/nginx", str(folder))
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    # As in a distribution's nginx.conf, both logs are on unless the site says otherwise.
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}\n"
        f"http {{ access_log access.log; {temporary}\n{site} }}"
    )

    def listens():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen([program("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            eventually(listens)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_no_log_keeps_an_invitations_code_even_while_the_server_is_down(own_server, tmp_path):
    path = httpx.URL(invite(own_server, "Ada")).path
    (folder := tmp_path / "nginx").mkdir()
    with nginx(folder, own_server.url) as proxy:
        headers = {"Host": httpx.URL(own_server.url).netloc.decode(), "Referer": proxy + path}
        assert httpx.get(proxy + path, headers=headers, trust_env=False).status_code == 200
        own_server.kill()
        assert httpx.get(proxy + path, headers=headers, trust_env=False).status_code == 502
    own_server.start()
    logs = "".join(log.read_text() for log in folder.glob("*.log"))
    assert path.rpartition("/")[2] not in logs
    assert "GET 502" in logs
