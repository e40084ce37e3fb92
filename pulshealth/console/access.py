"""The decorators that decide who may open a page about a person, and the frame of such a page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404

from accounts.access import Access, allowed_people, may
from accounts.admin.scope import page
from accounts.models import Person
from pulshealth.console.banners import with_banners


def with_person(
    view: Callable[..., HttpResponseBase], access: Access = Access.VIEW
) -> Callable[..., HttpResponseBase]:
    """Pass the view the person whose key is in the URL. Answer 404 if the login lacks this access."""

    @wraps(view)
    def scoped(request: HttpRequest, pk: int, **path: Any) -> HttpResponseBase:
        return view(request, get_object_or_404(allowed_people(request.user, access), pk=pk), **path)

    return scoped


def of_person(
    view: Callable[..., HttpResponseBase], access: Access = Access.MANAGE
) -> Callable[..., HttpResponseBase]:
    """For a page about a person whom the login manages. The page shows banners for that person's jobs."""
    return with_banners(with_person(view, access))


def of_viewed_person(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Like `of_person`, for a page that viewers get too."""
    return of_person(view, Access.VIEW)


def person_page(request: HttpRequest, person: Person, template: str, **context: Any) -> HttpResponse:
    """Render a template under the person's name and tabs."""
    context["only_views"] = not may(request.user, Access.MANAGE, person)
    return page(request, template, str(person), person=person, tab=template, **context)
