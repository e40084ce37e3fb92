"""The OpenAPI document, generated from the endpoints."""

import inspect
import json
from copy import deepcopy
from datetime import date, timedelta
from functools import cache
from typing import Any, get_args, get_type_hints

import msgspec
from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, OpenApiResponse

from ingest import catalog
from productapi.queries.shapes import Shape

_ERRORS = {
    400: "A parameter is missing or wrong. The message names it.",
    401: "The token is missing, wrong or revoked. This counts toward the failed-authentication limit.",
    403: "`user` names someone whom this token may not read.",
    404: "This person has nothing with that identifier.",
    410: "The cursor is from before a restore, or for another user.",
    429: "Too many failed authentications from this address. The token was not checked.",
    500: "An unexpected fault. Only the server's log has more.",
    503: "The database is unavailable or, for an export, two others are running.",
    504: "A query ran for 30 seconds and was cancelled.",
}


class Error(Shape):
    error: str


class Shapes(OpenApiSerializerExtension):
    target_class = Shape
    match_subclasses = True

    def get_name(self, auto_schema: Any, direction: Any) -> str:
        return self.target.__name__

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        _, schemas = msgspec.json.schema_components([self.target], ref_template="#/components/schemas/{name}")
        own = schemas.pop(self.target.__name__)
        for name, schema in schemas.items():
            auto_schema.registry.register_on_missing(
                ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, name)
            )
        return own


class Bearer(OpenApiAuthenticationExtension):
    target_class = "productapi.access.ReadToken"
    name = "bearerAuth"

    def get_security_definition(self, auto_schema: Any) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer", "description": "A read token, or PULS_API_TOKEN."}


class EndpointSchema(AutoSchema):
    view: Any

    def get_operation_id(self) -> str:
        return self.view.operation_id

    def get_tags(self) -> list[str]:
        return [self.view.tag]

    def get_summary(self) -> str:
        return self._doc().partition("\n")[0].rstrip(".")

    def get_description(self) -> str:  # type: ignore[override]
        return self._doc().partition("\n\n")[2] or self._doc()

    def get_auth(self) -> list[Any]:
        return super().get_auth() if self.view.form else [{}]

    def get_override_parameters(self) -> list[Any]:
        if not self.view.form:
            return []
        parameters = [
            self.view.form,
            OpenApiParameter("WWW-Authenticate", str, OpenApiParameter.HEADER, response=[401]),
            OpenApiParameter("Retry-After", int, OpenApiParameter.HEADER, response=[429, 503]),
        ]
        if "{uuid}" in self.path:
            parameters += [
                OpenApiParameter("uuid", exclude=True),
                OpenApiParameter("uuid", {"type": "string", "format": "uuid"}, OpenApiParameter.PATH),
            ]
        return parameters

    def get_response_serializers(self) -> Any:
        responses: dict[Any, OpenApiResponse] = {}
        if shape := answer_shape(type(self.view)):
            example = examples().get(self.view.operation_id)
            shown = [OpenApiExample("Made-up data", example)] if example else []
            responses[200] = OpenApiResponse(shape, "Success.", shown)
        for media_type in self.view.media_types:
            schema = {"type": "object" if media_type.endswith("+json") else "string"}
            responses[200, media_type] = OpenApiResponse(schema, "Success.")
        if self.path == "/healthz":
            responses[503] = OpenApiResponse(shape, "The database does not answer, or its disk is full.")
        if self.view.form:
            own = {404: "{uuid}" in self.path or self.path == "/v1/profile", 410: self.path == "/v1/changes"}
            responses |= {
                code: OpenApiResponse(Error, text) for code, text in _ERRORS.items() if own.get(code, True)
            }
        return responses

    def _is_list_view(self, serializer: Any = None) -> bool:
        return False

    def _doc(self) -> str:
        return inspect.getdoc(type(self.view).answer) or ""


def answer_shape(view: Any) -> type[Shape] | None:
    returned = get_type_hints(view.answer)["return"]
    return next((kind for kind in get_args(returned) or [returned] if issubclass(kind, Shape)), None)


@cache
def examples() -> dict[str, Any]:
    return json.loads((settings.FIXTURES_DIR / "api-examples.json").read_text(encoding="utf-8"))


@cache
def document() -> dict[str, Any]:
    return SchemaGenerator(urlconf="productapi.urls").get_schema(public=True)


def with_examples(today: date) -> dict[str, Any]:
    """The document, with parameter values that find a household's latest data when they are tried."""
    values = {
        "start": str(today - timedelta(29)),
        "end": str(today + timedelta(1)),
        "type": catalog.STEPS,
        "with": catalog.SLEEP,
        "types": f"{catalog.STEPS},{catalog.HEART_RATE}",
    }
    found = deepcopy(document())
    for path in found["paths"].values():
        for parameter in path["get"].get("parameters", ()):
            if parameter["name"] in values:
                parameter["example"] = values[parameter["name"]]
    return found
