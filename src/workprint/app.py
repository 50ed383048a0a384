"""Wires every route into one application."""

from importlib.metadata import version

from litestar import Litestar
from litestar.datastructures import State
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme
from litestar.types import ControllerRouterHandler

from workprint.console import routes as console
from workprint.console.pages import refuse
from workprint.contract.settings import Settings
from workprint.gateway import routes as gateway
from workprint.gateway import runtime as gateway_runtime
from workprint.hiring import routes as hiring
from workprint.hiring.review import routes as review
from workprint.server.addresses import Addresses
from workprint.server.middleware import Middleware
from workprint.server.node import Node
from workprint.server.openapi import OpenApiWithBodies
from workprint.server.refusals import refuse_as_json
from workprint.server.requests import MAX_BODY_BYTES, AppRequest, guard
from workprint.sessions.fast_ingest import INGEST_PATH, FastIngest
from workprint.sessions.ingest import Ingest
from workprint.sessions.routes import frames, lifecycle, records, scoring, service
from workprint.stages import open_installation

ROUTES: list[ControllerRouterHandler] = [
    *service.ROUTES,
    *lifecycle.ROUTES,
    *records.ROUTES,
    *frames.ROUTES,
    *scoring.ROUTES,
    *gateway.ROUTES,
    *hiring.ROUTES,
    *review.ROUTES,
    console.ROUTER,
]


def create_app(settings: Settings, addresses: Addresses) -> Middleware:
    node = Node(settings, addresses, open_installation)
    ingest = Ingest(node.installation.db)
    app = Litestar(
        ROUTES,
        guards=[guard],
        request_class=AppRequest,
        request_max_body_size=MAX_BODY_BYTES,
        exception_handlers={Exception: refuse_as_json, 404: refuse},
        state=State({"node": node, "ingest": ingest}),
        lifespan=[node.running, ingest.running, gateway_runtime.lifespan],
        logging_config=None,
        openapi_config=OpenAPIConfig(
            "Workprint",
            version("workprint"),
            use_handler_docstrings=True,
            components=Components(security_schemes={"token": SecurityScheme("http", scheme="bearer")}),
            security=[{"token": []}],
            render_plugins=[OpenApiWithBodies()],
        ),
    )
    return Middleware(app, node, {INGEST_PATH: FastIngest(node.installation.db, ingest)})
