"""Describes request and response bodies to OpenAPI, for routes that handle raw bytes because bodies are large."""

from dataclasses import dataclass
from typing import Any

import msgspec
from litestar import Request, Response
from litestar.openapi import ResponseSpec
from litestar.openapi.plugins import JsonRenderPlugin
from litestar.openapi.spec import OpenAPIMediaType, Operation, Reference, RequestBody

_schemas: dict[str, Any] = {}


def request_schema(shape: type) -> type[Operation]:
    """For `operation_class=`, on a route that reads its own body."""
    (reference,), components = msgspec.json.schema_components([shape], ref_template="#/components/schemas/Sent{name}")
    _schemas.update({f"Sent{name}": schema for name, schema in components.items()})

    @dataclass
    class Described(Operation):
        def __post_init__(self) -> None:
            content = {"application/json": OpenAPIMediaType(schema=Reference(ref=reference["$ref"]))}
            self.request_body = RequestBody(content=content, required=True)

    return Described


class OpenApiWithBodies(JsonRenderPlugin):
    def render(self, request: Request[Any, Any, Any], openapi_schema: dict[str, Any]) -> bytes:
        openapi_schema["components"]["schemas"].update(_schemas)
        return super().render(request, openapi_schema)


def response_schema(shape: type) -> dict[int, ResponseSpec]:
    """For `responses=`, on a route that answers with `json_response`."""
    return {200: ResponseSpec(shape, generate_examples=False, description="Done")}


def json_response(json: bytes, headers: dict[str, str] | None = None) -> Response[bytes]:
    return Response(json, media_type="application/json", headers=headers)
