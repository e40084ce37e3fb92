"""The routes that need no token."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import get_script_prefix, reverse
from django.utils import timezone
from msgspec.json import encode
from rest_framework.request import Request
from rest_framework.response import Response

from productapi import health_check
from productapi.endpoint import open_endpoint
from productapi.queries.shapes import Shape
from productapi.schema import document, with_examples

OPENAPI = "application/openapi+json"


class Index(Shape):
    name: str
    version: str
    docs: str
    openapi: str
    health: str
    auth: str
    user: str
    description: str


class Health(Shape):
    ok: bool
    db: bool


@open_endpoint("getIndex")
def index(request: Request) -> Index | HttpResponse:
    """Get the API index.

    Where the reference, the OpenAPI document and the health check are. A browser is sent to the console.
    """
    if request.headers.get("Accept", "").startswith("text/html"):
        return redirect("admin:index")
    return Index(
        name="PulsHealth Product API",
        version="v1",
        docs=reverse("docs"),
        openapi=reverse("openapi"),
        health=reverse("healthz"),
        auth="Authorization: Bearer $PULS_API_TOKEN",
        user="Add ?user=<uuid> to a /v1 route to pick a person. GET /v1/users lists them.",
        description="Reads the health data that a household's phones have synced.",
    )


@open_endpoint("getDocs", ["text/html"])
def docs(request: Request) -> HttpResponse:
    """Get this reference."""
    operations = {path: methods["get"] for path, methods in document()["paths"].items()}
    return render(None, "api/docs.html", {"operations": operations.items()})


@open_endpoint("getOpenAPI", [OPENAPI])
def openapi(request: Request) -> HttpResponse:
    """Get the OpenAPI document.

    Its server is the address that the request came to.
    """
    here = request.build_absolute_uri(get_script_prefix()).rstrip("/")
    return HttpResponse(
        encode({**with_examples(timezone.localdate()), "servers": [{"url": here}]}, enc_hook=str), OPENAPI
    )


@open_endpoint("getHealth")
def healthz(request: Request) -> Health | Response:
    """Check the service's health.

    The database is asked at most every two seconds.
    """
    state = Health(**health_check.health())
    return state if state.ok else Response(state, status=503)
