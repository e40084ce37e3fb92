"""POST /mcp: who may call it, and how a function becomes a tool."""

import inspect
from collections.abc import Callable
from typing import Any, get_type_hints
from weakref import WeakKeyDictionary

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django_mcpz.server import MCPServer, ToolError

from accounts import tokens
from accounts.authentication import authenticate_reader
from accounts.hosts import is_our_host
from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for
from database.deadline import read_deadline
from productapi.access import Access
from productapi.mcp.answers import DATA_NOTE

_INSTRUCTIONS = (
    "Reads a household's Apple Health data, and changes nothing. Start with get_summary for how someone is, "
    "or get_metrics for trends. Dates are inclusive and in the person's time zone. Phones sync late, so the "
    f"last hours may be missing. {DATA_NOTE}"
)
_access: WeakKeyDictionary[HttpRequest, Access] = WeakKeyDictionary()


def _authenticate(request: HttpRequest) -> HttpResponse | None:
    # django-mcpz checks Origin against ALLOWED_HOSTS, which allows everything here.
    origin = request.headers.get("Origin")
    if origin is not None and not is_our_host(split_domain_port(origin.partition("://")[2])[0] or "-"):
        return Refusal(403, "requests from other web sites are not allowed").response()
    try:
        token = authenticate_reader(request)
    except EXPECTED_ERRORS as error:
        return refusal_for(error).response()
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


def tool(function: Callable[[Access, Any], Any]) -> Callable[[Access, Any], Any]:
    """The function's docstring describes the tool, and the types of `call` and its result are the schemas."""

    def run(request: HttpRequest, call: Any) -> Any:
        try:
            with read_deadline():
                return function(_access[request], call)
        except EXPECTED_ERRORS as error:
            raise ToolError(refusal_for(error).message) from None

    hints = get_type_hints(function)
    server.tool(
        name=function.__name__,
        description=" ".join((inspect.getdoc(function) or "").split()),
        input_schema=hints["call"],
        output_schema=hints["return"],
        read_only=True,
        open_world=False,
    )(run)
    return function
