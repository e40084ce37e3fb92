"""POST /mcp: who may call it, and how a function becomes a tool."""

import inspect
import json
from collections.abc import Callable
from typing import Any, get_type_hints
from weakref import WeakKeyDictionary

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.views.decorators.csrf import csrf_exempt
from django_mcpz.schemas import type_schema
from django_mcpz.server import MCPServer, ToolError
from msgspec import ValidationError, convert

from accounts import oauth, tokens
from accounts.authentication import authenticate_assistant
from accounts.hosts import is_our_host
from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for
from database.deadline import read_deadline
from productapi.access import Access
from productapi.mcp.answers import DATA_NOTE

_INSTRUCTIONS = (
    "Reads a household's Apple Health data, and changes nothing. Start with get_summary for how someone is, "
    "get_findings for what needs attention, "
    "get_trends for what has changed, or get_metrics for figures. Dates are inclusive and in the person's "
    f"time zone. Phones sync late, so the last hours may be missing. {DATA_NOTE}"
)
_access: WeakKeyDictionary[HttpRequest, Access] = WeakKeyDictionary()


def _authenticate(request: HttpRequest) -> HttpResponse | None:
    # django-mcpz checks Origin against ALLOWED_HOSTS, which allows everything here.
    origin = request.headers.get("Origin")
    if origin is not None and not is_our_host(split_domain_port(origin.partition("://")[2])[0] or "-"):
        return Refusal(403, "requests from other web sites are not allowed").response()
    try:
        token = authenticate_assistant(request, oauth.resource(request))
    except EXPECTED_ERRORS as error:
        response = refusal_for(error).response()
        if response.status_code == 401 and oauth.resource(request):
            response["WWW-Authenticate"] = oauth.challenge(request)
        return response
    tokens.mark_seen(token)
    _access[request] = Access(token)
    return None


server = MCPServer(
    name="pulshealth",
    title="PulsHealth",
    version=settings.VERSION,
    instructions=_INSTRUCTIONS,
    auth=_authenticate,
)


@csrf_exempt
def endpoint(request: HttpRequest) -> HttpResponse:
    try:
        return server(request)
    except RecursionError:
        return Refusal(400, "the JSON is nested too deeply").response()


def tool(function: Callable[[Access, Any], Any]) -> Callable[[Access, Any], Any]:
    """The function's docstring describes the tool, and the types of `call` and its result are the schemas."""

    hints = get_type_hints(function)
    schema = type_schema(hints["call"])

    def run(request: HttpRequest, arguments: dict[str, Any]) -> Any:
        try:
            call = convert(arguments, hints["call"])
        except ValidationError as error:
            raise ToolError(f"Invalid arguments: {str(error)[:200]}. {_usage(schema)}") from None
        try:
            with read_deadline():
                return function(_access[request], call)
        except EXPECTED_ERRORS as error:
            raise ToolError(refusal_for(error).message) from None

    server.tool(
        name=function.__name__,
        description=" ".join((inspect.getdoc(function) or "").split()),
        # Given the struct itself, django-mcpz would convert the arguments, and its errors list no choices.
        input_schema=schema,
        output_schema=hints["return"],
        read_only=True,
        open_world=False,
    )(run)
    return function


def _usage(schema: dict[str, Any]) -> str:
    listed = ", ".join(
        f"{name} ({_form(field)}{', required' if name in schema['required'] else ''})"
        for name, field in schema["properties"].items()
    )
    return f"This tool takes {listed or 'no arguments'}."


def _form(field: dict[str, Any]) -> str:
    """What a JSON Schema accepts, in a few words."""
    if "anyOf" in field:
        return " or ".join(_form(one) for one in field["anyOf"] if one.get("type") != "null")
    if "enum" in field:
        return f"one of {', '.join(map(json.dumps, field['enum']))}"
    if "items" in field:
        return f"array of {_form(field['items'])}"
    return "YYYY-MM-DD" if field.get("format") == "date" else str(field["type"])
