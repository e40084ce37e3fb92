"""What the console says after a restore."""

from collections.abc import Iterator

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.access import manages_anyone
from accounts.admin.history import record
from accounts.admin.scope import page, require_admin
from accounts.models import Token
from pulshealth.alerts import server
from pulshealth.alerts.notices import Notice


def restore_notices(request: HttpRequest) -> Iterator[Notice]:
    """For members too, whose phones must sync again."""
    for notice in server.restores():
        if manages_anyone(request.user):
            yield notice if request.user.is_superuser else notice._replace(link="")


def review(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    if request.method == "POST":
        with transaction.atomic():
            record(request, list(server.unreviewed_restores.all()), "Reviewed the restore.")
            server.unreviewed_restores.update(reviewed=True)
        return redirect("admin:index")
    notices = [notice._replace(link="", key="") for notice in restore_notices(request)]
    tokens = Token.objects.live().select_related("person")
    return page(request, "restored", "After the restore", notices=notices, tokens=tokens)
