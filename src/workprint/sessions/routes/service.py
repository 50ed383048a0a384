"""The routes that report the server's health, metrics and addresses."""

from litestar import Response, get
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import delete, false

from workprint.accounts.principals import Access
from workprint.contract.sessions import Runtime
from workprint.server.metrics import exposition
from workprint.server.requests import AppRequest
from workprint.sessions.listing import latest_session_id
from workprint.store.tables.accounts import tokens


@get("/health", access=Access.OPEN, security=[{}])
async def health() -> dict[str, str]:
    """The process is alive."""
    return {"status": "ok"}


@get("/ready", sync_to_thread=True)
def ready(request: AppRequest) -> dict[str, str]:
    """The database takes writes. Otherwise 503."""
    with request.db.write() as connection:
        connection.execute(delete(tokens).where(false()))
    return {"status": "ready"}


@get("/metrics", sync_to_thread=True)
def metrics() -> Response[bytes]:
    """This node's Prometheus metrics."""
    return Response(exposition(), media_type=CONTENT_TYPE_LATEST.partition(";")[0])


@get("/api/runtime", sync_to_thread=True)
def runtime(request: AppRequest) -> Runtime:
    """The server's addresses and its newest sessions."""
    return runtime_of(request)


def runtime_of(request: AppRequest) -> Runtime:
    ports = request.node.addresses.ports
    with request.db.read() as connection:
        return Runtime(
            control_plane_url=request.url_of(ports.control),
            ingestion_url=request.url_of(ports.ingestion),
            analytics_url=request.url_of(ports.analytics),
            reviewer_url=request.url_of(ports.reviewer),
            admin_url=request.url_of(ports.admin),
            latest_session_id=latest_session_id(connection, scored=False),
            latest_scored_session_id=latest_session_id(connection, scored=True),
            assessment_data_dir=str(request.installation.settings.data),
        )


ROUTES = [health, ready, metrics, runtime]
