"""The warnings that a login sees, and dismissing one."""

import re
from collections.abc import Iterable

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from pulshealth.alerts.notices import Notice
from pulshealth.models import Dismissal


def undismissed(request: HttpRequest, notices: Iterable[Notice]) -> list[Notice]:
    found = list(notices)
    hidden = Dismissal.objects.filter(login=request.user.pk).values_list("key", flat=True)
    return [notice for notice in found if notice.key not in hidden]


@require_POST
def dismiss(request: HttpRequest) -> HttpResponse:
    """The watcher removes a dismissal whose key is that of no present condition."""
    key, back = request.POST.get("key", ""), request.POST.get("next", "")
    if re.fullmatch(r"[a-z0-9:-]{1,100}", key):
        with transaction.atomic():
            Dismissal.objects.get_or_create(login_id=request.user.pk, key=key)
    return redirect(
        back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "admin:index"
    )
