"""Lets a view ask the server for more time than a request normally gets."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponseBase

# The server's worker puts a function under this key in the WSGI environment.
EXTEND_TIME_LIMIT = "pulshealth.extend_time_limit"


def long_transfer(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """For a view that sends or receives a large file."""

    @wraps(view)
    def extended(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if extend := request.META.get(EXTEND_TIME_LIMIT):
            extend()
        return view(request, *args, **kwargs)

    return extended
