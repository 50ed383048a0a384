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
from workprint.sessions.addresses import Addresses
from workprint.sessions.gate import Gate
from workprint.sessions.node import Node
from workprint.sessions.refusals import refuse_as_json
from workprint.sessions.routes import frames, lifecycle, records, scoring, service
from workprint.sessions.routes.bodies import OpenApiWithBodies
from workprint.sessions.web import MAX_BODY_BYTES, Call, guard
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


def create_app(settings: Settings, addresses: Addresses) -> Gate:
    node = Node(settings, addresses, open_installation)
    app = Litestar(
        ROUTES,
        guards=[guard],
        request_class=Call,
        request_max_body_size=MAX_BODY_BYTES,
        exception_handlers={Exception: refuse_as_json, 404: refuse},
        state=State({"node": node}),
        lifespan=[node.running, gateway_runtime.lifespan],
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
    return Gate(app, node)
