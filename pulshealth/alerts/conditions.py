"""Everything that is wrong now. The console's warnings and the lasting alerts both come from here."""

from collections.abc import Iterator

from django.conf import settings
from django.db.models import F
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext

from accounts.models import Person, Token
from ingest.instants import DAY, from_datetime, to_datetime
from ingest.models import Batch, Deletion, Import, SampleType
from ingest.store.deletions import marking
from productapi.queries import samples, types
from productapi.queries.ranges import Span
from productapi.text.alerts import facts
from productapi.text.alerts.endings import Ending
from pulshealth.alerts import phones, recipients, server_notices
from pulshealth.alerts.notices import Notice
from pulshealth.models import Alert, Delivery, Rule


def of_person(person: Person) -> list[Notice]:
    return [
        *phones.about(person),
        *_missing(person),
        *_undelivered(person),
        *_untold(person),
        *_ignored(person),
    ]


def of_server() -> list[Notice]:
    backups = server_notices.backup_notices() if SampleType.objects.exclude(kind="").exists() else ()
    return [
        *server_notices.restores(),
        *phones.refusals(None),
        *server_notices.disks(),
        *server_notices.failing_channels(),
        *backups,
    ]


def ending_of(alert: Alert) -> Ending:
    """Why a condition has ended. Not every end is good news."""
    kind, *ids = alert.key.split(":")
    if kind == "silent" and Token.objects.filter(pk__in=ids[1:]).exclude(revoked_at=None).exists():
        return Ending.TOKEN_REVOKED
    if kind == "deleted":
        return _ending_of_deletion(alert, int(ids[1]) * DAY)
    if kind == "missing" and not Rule.objects.filter(pk__in=ids, enabled=True).exists():
        return Ending.NO_LONGER_EXPECTED
    if kind == "refused" and alert.person and len(ids) == 3:
        batches = phones.batches_of(alert.person, int(ids[1]) or None, int(ids[2]) or None)
        if not batches.filter(received_us__gt=from_datetime(alert.raised_at)).exists():
            return Ending.STOPPED_TRYING
    if alert.key == server_notices.NOT_COPIED and not settings.PULS_BACKUP_COMMAND:
        return Ending.COMMAND_REMOVED
    return Ending.OVER


def _ending_of_deletion(alert: Alert, day: int) -> Ending:
    parts = Deletion.objects.filter(
        person=alert.person_id, deleted_us__range=(day, from_datetime(alert.raised_at))
    )
    if parts.filter(restoring=True).exists():
        return Ending.BEING_RESTORED
    if parts.filter(restored__gt=0).exists():
        return Ending.RESTORED
    if day <= marking.expiry():
        return Ending.NOT_RESTORED
    if parts.filter(samples__gt=F("missing")).exists():
        return Ending.SENT_AGAIN
    return Ending.DELETED_FOR_GOOD


def _untold(person: Person) -> list[Notice]:
    """Only once there is data, so that it does not come before the first steps."""
    if not person.last_sync or recipients.told_of(person):
        return []
    text = gettext("Nobody is told if %(name)s falls or the phone stops syncing.") % {"name": person}
    link = reverse("admin:rules", args=[person.pk])
    return [Notice(text, link, gettext("Set up alerts"), key=f"untold:{person.pk}")]


def _ignored(person: Person) -> list[Notice]:
    """Posted batches had what only an imported takeout may store, and none has been imported since."""
    batches = Batch.objects.filter(person=person, partly_ignored__isnull=False)
    latest = batches.order_by("-received_us").values_list("received_us", flat=True).first()
    if latest is None:
        return []
    takeouts = Import.objects.filter(person=person, file_kind=Import.TAKEOUT, state=Import.State.FINISHED)
    if takeouts.filter(created_at__gte=to_datetime(latest), error="").exists():
        return []
    text = gettext(
        "Part of a takeout was sent with a phone's token. Its samples were stored, but a phone may not add "
        "notes, labs, names of medicines or choices about sources, so those were ignored. "
        "To load them, import the takeout's zip."
    )
    link = reverse("admin:imports", args=[person.pk])
    return [Notice(text, link, gettext("Import it"), key=f"ignored:{person.pk}:{latest // DAY}")]


def _undelivered(person: Person) -> list[Notice]:
    failing = Delivery.objects.filter(alert__person=person, next_try__isnull=False, attempts__gt=0)
    # The log does not list reminders. A channel that fails has a warning of its own.
    failing = failing.exclude(alert__rule=Alert.REMINDER)
    link = reverse("admin:rules", args=[person.pk])
    return [
        Notice(
            gettext("An alert about %(name)s has not been delivered yet.") % {"name": person},
            link,
            gettext("See which"),
            "bad",
            f"undelivered:{pk}",
        )
        for pk in failing.values_list("pk", flat=True)[:1]
    ]


def _missing(person: Person) -> Iterator[Notice]:
    """The types that a rule expects, and that have had no reading for too long."""
    now = from_datetime(timezone.now())
    for rule in Rule.objects.filter(person=person, kind=Rule.Kind.MISSING, enabled=True):
        latest = [
            start
            for info in types.stored(person, [rule.identifier])
            for start in samples.newest_first(info.id, Span(end=now + DAY)).values_list(
                "start_us", flat=True
            )[:1]
        ]
        days = (now - max(latest, default=from_datetime(rule.created_at))) // DAY
        if days >= (rule.value or 0):
            yield Notice.of(
                facts.NoReading(rule.identifier, days),
                link=reverse("admin:rules", args=[person.pk]),
                link_text=gettext("See the rule"),
                key=f"missing:{rule.pk}",
                rule=rule.key,
            )
