"""Runs the server in this process."""

import errno
import functools
import gc
import os
import socket
import sys
from collections.abc import Callable
from contextlib import ExitStack
from tempfile import TemporaryDirectory

import uvicorn
from uvicorn.supervisors import Multiprocess

from workprint.cli.background import announced_server
from workprint.cli.logs import LOG_CONFIG
from workprint.contract.errors import Conflict
from workprint.contract.settings import Settings
from workprint.server.addresses import Addresses

BACKLOG = 4096
# Longer than a heartbeat's interval, so that an idle recorder keeps its connection.
KEEP_ALIVE_SECONDS = 75
SHUTDOWN_SECONDS = 20


def serve(settings: Settings, addresses: Addresses, workers: int, on_listening: Callable[[], None]) -> None:
    with ExitStack() as stack:
        sockets = [stack.enter_context(_listen(addresses.host, port)) for port in dict.fromkeys(addresses.ports)]
        stack.enter_context(announced_server(settings, addresses))
        on_listening()
        config = uvicorn.Config(
            functools.partial(_application, settings, addresses),
            factory=True,
            workers=workers,
            lifespan="on",
            ws="none",
            log_config=LOG_CONFIG,
            access_log=False,
            server_header=False,
            backlog=BACKLOG,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
            # Only a server behind a proxy has a reason to believe X-Forwarded-For.
            proxy_headers=bool(settings.public_url),
        )
        if workers > 1:
            # Each process writes its metrics to this folder, so that any of them can report the total.
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(TemporaryDirectory(prefix="workprint-"))
            Multiprocess(config, sockets).run()
        else:
            uvicorn.Server(config).run(sockets)


def _application(settings: Settings, addresses: Addresses) -> object:
    from workprint.app import create_app

    app = create_app(settings, addresses)
    # Start-up makes objects that live for good, so the collector need not look at them again.
    gc.freeze()
    # The database writer thread releases the GIL at each row. By default it would then wait 5 ms to get it back from a
    # thread that is rendering a page.
    sys.setswitchinterval(0.0005)
    return app


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Conflict(f"Port {port} is in use. Check `workprint status`, or choose another with --port.") from None
        raise Conflict(f"Cannot listen on {host} port {port}: {error.strerror}.") from None
