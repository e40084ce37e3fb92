"""Seen: folds findings away for one login, until they recur or get worse. Alerts never look at it."""

from collections.abc import Iterable
from datetime import date
from hashlib import sha256

from django.contrib import messages
from django.core import signing
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from accounts.models import Person, SeenFinding
from productapi import findings
from productapi.findings import Finding
from productapi.queries.ranges import today
from pulshealth.console.access import with_person


def folded_keys(request: HttpRequest, person: Person, current: list[Finding]) -> set[str]:
    """Returns the keys of the findings that this login has seen as they are now."""
    if not current:
        return set()
    rows = {row.key_digest: row for row in SeenFinding.objects.filter(login=request.user.pk, person=person)}
    keys = set()
    for finding in current:
        row = rows.get(_digest(finding))
        # A trend that ended and began again has the same key and stamp, but a later start.
        if row is None or finding.start > row.seen_on:
            continue
        if not findings.is_news(finding, findings.Stamp(row.level, row.gravity, row.latest)):
            keys.add(finding.key)
    return keys


def form_value(person: Person, shown: Iterable[Finding]) -> str:
    """Returns the findings as the page shows them, so that a fall after it was loaded is not folded too."""
    stamps = {_digest(finding): findings.stamp(finding) for finding in shown}
    return signing.dumps([today(person).isoformat(), stamps], salt=_salt(person))


@with_person
@require_POST
def mark(request: HttpRequest, person: Person) -> HttpResponse:
    """Folds the posted findings away, or with `undo` shows them again."""
    try:
        day, stamps = signing.loads(request.POST.get("findings", ""), salt=_salt(person))
    except signing.BadSignature:
        messages.error(request, gettext("That page was out of date, so nothing was changed. Try again."))
        return redirect("admin:person", person.pk)

    with transaction.atomic():
        if "undo" in request.POST:
            SeenFinding.objects.filter(login=request.user.pk, person=person, key_digest__in=stamps).delete()
        else:
            for digest, stamp in stamps.items():
                SeenFinding.objects.update_or_create(
                    login_id=request.user.pk,
                    person=person,
                    key_digest=digest,
                    defaults={"seen_on": date.fromisoformat(day), **findings.Stamp(*stamp)._asdict()},
                )
    if "home" in request.POST:
        return redirect("admin:index")
    return redirect("admin:person", person.pk)


def _digest(finding: Finding) -> str:
    return sha256(finding.key.encode()).hexdigest()


def _salt(person: Person) -> str:
    return f"seen:{person.pk}"
