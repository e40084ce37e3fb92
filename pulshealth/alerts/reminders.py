"""Reminders of the doses on a person's medicine list.

Each time of day is one alert, with one delivery for each channel. It stores only that time:
which medicines are not logged is looked up whenever it is about to be sent.
"""

from typing import NamedTuple

import msgspec
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from ingest.care.entries import NOT_LOGGED
from ingest.instants import HOUR, MINUTE, from_datetime, to_datetime
from productapi.queries import pillbox
from productapi.queries.ranges import Span, now
from productapi.text.alerts import facts
from pulshealth.alerts import recipients, stored
from pulshealth.models import Alert, BackupEvent, Channel, Delivery, Subscription

# A reminder that could not go out within this time is dropped.
TOO_LATE = HOUR


class Unlogged(NamedTuple):
    """What a channel is to be reminded of now."""

    # The medicines' names, by the time at which they were due.
    medicines: dict[int, list[str]]
    # Whether its login has asked to be told only some time after that.
    is_late: bool


def check(person: Person) -> None:
    """Queue the reminders whose time has come."""
    for channel in recipients.own_channels(person, Alert.REMINDER):
        for time_us in unlogged(channel, person).medicines:
            _queue(channel, person, time_us)


def unlogged(channel: Channel, person: Person) -> Unlogged:
    """The doses that are not logged, and for which the channel's reminder is neither early nor too late."""
    subscription = Subscription.objects.filter(login=channel.login_id, person=person, reminders=True).first()
    if subscription is None:
        return Unlogged({}, is_late=False)
    latest = now() - subscription.remind_after_minutes * MINUTE
    span = Span(max(latest - TOO_LATE, _last_restore()), latest + 1)
    medicines: dict[int, list[str]] = {}
    if span.start < span.end:
        for dose in pillbox.due(recipients.as_seen_by(channel, person), span):
            if dose.status == NOT_LOGGED:
                medicines.setdefault(dose.due_us, []).append(f"{dose.name} {dose.strength}".strip())
    return Unlogged(medicines, is_late=subscription.remind_after_minutes > 0)


def facts_of(alert: Alert) -> facts.Reminder:
    return msgspec.convert(alert.facts, facts.Reminder)


def _last_restore() -> int:
    """A restore forgets the doses that were logged since its backup, so earlier ones may have been taken."""
    restore = BackupEvent.objects.filter(kind=BackupEvent.Kind.RESTORE).order_by("created_at").last()
    return from_datetime(restore.created_at) if restore else 0


def _queue(channel: Channel, person: Person, time_us: int) -> None:
    # By the clock, so that a time that comes twice in one day has one message.
    key = f"{Alert.REMINDER}:{person.pk}:{to_datetime(time_us, person.zone):%Y-%m-%dT%H:%M}"
    # Looking first saves a write transaction, which on SQLite would make a batch wait.
    if Delivery.objects.filter(alert__key=key, alert__ended_at=None, channel=channel).exists():
        return
    fields = {"rule": Alert.REMINDER, "link": reverse("admin:today", args=[person.pk])}
    with transaction.atomic():
        alert, _ = Alert.objects.get_or_create(
            person=person, key=key, defaults=fields | stored.columns(facts.Reminder(time_us))
        )
        recipients.queue(alert, channel, timezone.now())
