"""Everything that is wrong now. The console's warnings and the lasting alerts both come from here."""

from django.urls import reverse

from accounts.models import Person, Token
from ingest.models import SampleType
from pulshealth.alerts import phones, readings, server_notices
from pulshealth.alerts.notices import Notice
from pulshealth.models import Alert, Delivery, Rule


def of_person(person: Person) -> list[Notice]:
    return [*phones.about(person), *readings.missing(person), *_undelivered(person)]


def of_server() -> list[Notice]:
    backups = server_notices.backup_notices() if SampleType.objects.exclude(kind="").exists() else ()
    return [
        *server_notices.restores(),
        *phones.refusals(None),
        *server_notices.disks(),
        *server_notices.failing_channels(),
        *backups,
    ]


def outcome(alert: Alert) -> str:
    """Why a condition has ended, where its end would otherwise be taken for good news."""
    kind, *ids = alert.key.split(":")
    if kind == "silent" and Token.objects.filter(pk__in=ids[1:]).exclude(revoked_at=None).exists():
        return "It has not synced again: its token was revoked."
    if kind == "deleted":
        return "They were restored, sent again or deleted for good, or the time to restore them has run out."
    if kind == "missing" and not Rule.objects.filter(pk__in=ids, enabled=True).exists():
        return "No reading has arrived: the rule was switched off or removed."
    if kind == "refused" and alert.person and (alert.person.last_sync or alert.raised_at) <= alert.raised_at:
        return "The phone has stopped trying, and nothing has been stored since."
    return ""


def _undelivered(person: Person) -> list[Notice]:
    failing = Delivery.objects.filter(alert__person=person, next_try__isnull=False, attempts__gt=0)
    link = reverse("admin:rules", args=[person.pk])
    return [
        Notice(
            f"An alert about {person} has not been delivered yet.",
            link,
            "See which",
            "bad",
            f"undelivered:{pk}",
        )
        for pk in failing.values_list("pk", flat=True)[:1]
    ]
