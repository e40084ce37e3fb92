"""One-use links: making those for a person's own login or a new password, listing and cancelling."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urljoin, urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from accounts import invitations, pairing
from accounts.admin.history import record
from accounts.admin.issuing import suggested_address
from accounts.admin.scope import page, require_admin
from accounts.models import Invitation, Person
from pulshealth.console.access import of_person


@of_person
def invite(request: HttpRequest, person: Person) -> HttpResponse:
    require_admin(request)
    if person.login:
        return reset_link(request, person.login.pk)
    purpose = Invitation(kind=Invitation.Kind.MEMBER, person=person)
    return link_page(
        request, purpose, person, lambda: invitations.invite(person, request.user.pk), person=person
    )


def reset_link(request: HttpRequest, login_pk: int) -> HttpResponse:
    require_admin(request)
    login = get_object_or_404(User, pk=login_pk)
    if not login.is_active:
        text = gettext("%(login)s is not active. Activate the login before you make a link for it.")
        messages.error(request, text % {"login": login})
        return redirect("admin:auth_user_change", login.pk)
    purpose = Invitation(kind=Invitation.Kind.RESET, login=login)
    return link_page(
        request, purpose, login, lambda: invitations.invite_to_reset(login, request.user.pk), login=login
    )


def link_page(
    request: HttpRequest, purpose: Invitation, recipient: object, make: Callable[[], str], **context: Any
) -> HttpResponse:
    """The page that offers a one-use link. A POST makes the link and shows it.

    `purpose` is not saved. It gives the page its title, and the history its subject.
    """
    link, address = None, settings.PULS_CONSOLE_URL or suggested_address(request)
    if request.method == "POST":
        link = urljoin(address, make())
        record(request, [purpose], "Made a link.")
    only_here = pairing.is_this_machine(urlsplit(address).hostname or "") and pairing.LAN_ADVICE
    shown = {"link": link, "recipient": recipient, "days": invitations.LIFETIME.days, "only_here": only_here}
    return page(request, "invite", str(purpose), **shown, **context)


def open_links(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    links = invitations.working()
    if request.method == "POST":
        cancel(request, links)
        return redirect(request.path)
    return page(request, "links", gettext("Unused links"), links=links)


@transaction.atomic
def cancel(request: HttpRequest, links: list[Invitation]) -> None:
    """Cancel the selected link."""
    for link in links:
        if request.POST.get("cancel") == str(link.pk):
            record(request, [link], "Cancelled the link.")
            link.delete()
            messages.success(request, gettext("The link is cancelled."))
