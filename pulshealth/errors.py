"""Error pages: JSON for programs, a page for the console, and never any detail of a fault."""

import sys

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.refusals import EXPECTED_ERRORS, Refusal, refusal_for


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, Refusal(400, "the request is malformed or too large"))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, Refusal(403, "you are not allowed to do that"))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _answer(request, Refusal(404, "not found"))


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if isinstance(error, EXPECTED_ERRORS):
        return _answer(request, refusal_for(error))
    return _answer(request, Refusal(500, "internal error"))


def _answer(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if not request.path_info.startswith("/admin/"):
        return refusal.response()
    context = {"title": f"Error {refusal.status}", "message": f"{refusal.message.capitalize()}."}
    # Without the request, whose context would need the database.
    return render(None, "console/error.html", context, status=refusal.status)
