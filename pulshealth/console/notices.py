"""The warnings that a login sees, and dismissing one."""

import re
from collections.abc import Iterable, Iterator

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from accounts.access import Access, manages_anyone, may
from accounts.models import Person
from pulshealth.alerts import conditions, server_notices
from pulshealth.alerts.notices import Notice
from pulshealth.models import Dismissal


def undismissed(request: HttpRequest, notices: Iterable[Notice]) -> list[Notice]:
    found = list(notices)
    hidden = dict(Dismissal.objects.filter(login=request.user.pk).values_list("key", "size")) if found else {}
    return [one for one in found if one.key not in hidden or one.has_outgrown(hidden[one.key])]


def notices_about(request: HttpRequest, person: Person) -> list[Notice]:
    """A person's notices are about their tokens and alerts, so a viewer gets none."""
    manages = may(request.user, Access.MANAGE, person)
    return undismissed(request, conditions.of_person(person)) if manages else []


def is_untold(notice: Notice) -> bool:
    """Whether it says that nobody is told of a person's alerts."""
    return notice.key.startswith("untold:")


def restore_notices(request: HttpRequest) -> Iterator[Notice]:
    """Members see the notice of a restore too, since their phones must sync again."""
    for notice in server_notices.restores():
        if manages_anyone(request.user):
            yield notice if request.user.is_superuser else notice._replace(link="")


@require_POST
def dismiss(request: HttpRequest) -> HttpResponse:
    """Hide a notice from this login. The alert watcher removes the dismissal once the condition ends."""
    back = request.POST.get("next", "")
    size = request.POST.get("size") or "0"
    # Home says of several people in one notice that nobody is told.
    for key in request.POST.getlist("key"):
        if re.fullmatch(r"[a-z0-9:-]{1,100}", key) and re.fullmatch(r"[0-9]{1,15}", size):
            with transaction.atomic():
                Dismissal.objects.update_or_create(login_id=request.user.pk, key=key, defaults={"size": size})
    return redirect(
        back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else "admin:index"
    )
