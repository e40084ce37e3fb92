"""The weekly summary. It is queued like an alert, and written for each recipient when it is sent."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from ingest import display
from ingest.instants import from_datetime
from productapi.formats.markdown import dose_counts
from productapi.queries import care, syncing, targets, trends
from productapi.queries.ranges import Days, today
from pulshealth import attention, wording
from pulshealth.alerts import recipients
from pulshealth.models import Alert, Delivery

# After midnight, in the person's zone.
SENT_AT = timedelta(hours=8)
TITLE = "Weekly summary"
MAX_TRENDS = 10


def check(person: Person) -> None:
    """Each Monday. Who has not had this week's, because they are new or the server was off, gets it now."""
    shifted = timezone.now().astimezone(ZoneInfo(person.zone)) - SENT_AT
    key = f"{Alert.WEEKLY}:{person.pk}:{shifted.date() - timedelta(shifted.weekday())}"
    channels = recipients.own_channels(person, Alert.WEEKLY)
    told = set(Delivery.objects.filter(alert__key=key).values_list("channel", flat=True)) if channels else ()
    if untold := [channel for channel in channels if channel.pk not in told]:
        fields = {"rule": Alert.WEEKLY, "title": TITLE, "text": f"{TITLE}."}
        with transaction.atomic():
            link = reverse("admin:person", args=[person.pk])
            alert, _ = Alert.objects.get_or_create(person=person, key=key, defaults=fields | {"link": link})
            for channel in untold:
                recipients.queue(alert, channel, timezone.now())


def lines(person: Person, alert: Alert, with_readings: bool) -> list[str]:
    def line(item: attention.Item) -> str:
        value = f"{'' if item.tone == 'trend' else ':'} {item.value}" if with_readings and item.value else ""
        return f"{item.title}{value}. {item.when.rstrip('.')}."

    days = Days(date.fromisoformat(alert.key.rpartition(":")[2]) - timedelta(7), today(person))
    happened = attention.happenings(person, days, targets.of(person))
    changed = [attention.of_trend(person, one) for one in trends.year(person).trends[:MAX_TRENDS]]
    return [
        f"From {display.day(days.first)} to {display.day(days.last)}.",
        *(map(line, happened) if happened else ["No falls, heart notices, symptoms or marked readings."]),
        *(map(line, changed) if changed else ["No trends."]),
        *_doses(person, days),
        *map(line, attention.doses(person, days)),
        *_left_out(person),
        _syncing(person),
    ]


def _doses(person: Person, days: Days) -> list[str]:
    doses = care.doses(person, days.span(person.zone))
    return [f"Doses: {dose_counts(doses)}."] if doses else []


def _left_out(person: Person) -> list[str]:
    """Said whether or not there are such entries, so that it gives nothing away."""
    if not person.hides_intimate:
        return []
    return ["Intimate data, which includes some symptoms, is not shared with you and is left out."]


def _syncing(person: Person) -> str:
    last_sync = syncing.last_phone_sync(person)
    if not person.last_sync:
        return "No phone has synced."
    if not last_sync:
        return f"No phone has synced. Other data last arrived {wording.ago(from_datetime(person.last_sync))}."
    state = "is not syncing, so recent days are missing" if attention.silence(person) else "is syncing"
    return f"The phone {state}. It last synced {wording.ago(from_datetime(last_sync))}."
