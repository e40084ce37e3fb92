"""The decorators that decide who may open a page about a person, and the frame of such a page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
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


def of_cared_for_person(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    """Like `of_person`, for a page that carers get too."""
    return of_person(view, Access.CARE)


def of_person_with(
    access: Access,
) -> Callable[[Callable[..., HttpResponseBase]], Callable[..., HttpResponseBase]]:
    """For a page that a grant may include. A viewer whose grant does not gets 403."""

    def decorate(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
        @wraps(view)
        def checked(request: HttpRequest, person: Person, **path: Any) -> HttpResponseBase:
            if not may(request.user, access, person):
                raise PermissionDenied
            return view(request, person, **path)

        return of_viewed_person(checked)

    return decorate


def may_change(request: HttpRequest, person: Person, login_id: int | None) -> bool:
    """Whether this login may correct or delete what that one entered."""
    return may(request.user, Access.CARE if login_id == request.user.pk else Access.MANAGE, person)


def person_page(request: HttpRequest, person: Person, template: str, **context: Any) -> HttpResponse:
    """Render a template under the person's name and tabs."""
    context["only_views"] = not may(request.user, Access.MANAGE, person)
    # A page may say that nothing was recorded only to a login from whom nothing is hidden.
    context["sees_records"] = not context["only_views"] or may(request.user, Access.RECORDS, person)
    context["sees_everything"] = context["sees_records"] and not person.hides_intimate
    return page(request, template, str(person), person=person, tab=template, **context)
