"""Holds back repeats of a reading, so that they share one message."""

from datetime import datetime, timedelta

from django.utils import timezone

from ingest import catalog
from productapi.queries.trends import criteria
from productapi.text.alerts.facts import Reading
from pulshealth.alerts import stored
from pulshealth.models import Alert, Channel, Delivery

GATHER = timedelta(hours=1)
# A reading is clearly worse by this many of its type's notable changes, or by this share if that is less.
WORSE_STEPS, WORSE_SHARE = 2, 0.15


def due_time(alert: Alert, channel: Channel) -> datetime:
    """Now, unless a message about the same thing is waiting or went out in the last hour.

    A reading that is clearly worse than those that went out never waits.
    """
    now = timezone.now()
    reading = stored.reading_of(alert)
    recent = Delivery.objects.filter(
        channel=channel,
        due_at__gt=now - GATHER,
        alert__person=alert.person,
        alert__rule=alert.rule,
        alert__code="reading",
        alert__ended_at=None,
    )
    last = None
    told = []
    for delivery in recent.select_related("alert"):
        earlier = stored.reading_of(delivery.alert)
        if earlier.subject == reading.subject:
            last = delivery
            if delivery.due_at <= now:
                told.append(earlier)
    if last is None or _is_clearly_worse(reading, told):
        return now
    if last.next_try:
        return last.due_at
    return last.due_at + GATHER


def _is_clearly_worse(reading: Reading, told: list[Reading]) -> bool:
    if reading.value is None:
        return False
    for identifier, excess in _excesses(reading).items():
        size = abs(reading.value)
        if identifier == catalog.DIASTOLIC and reading.diastolic:
            size = reading.diastolic
        margin = WORSE_SHARE * size
        if step := criteria(identifier).smallest(size):
            margin = min(margin, WORSE_STEPS * step)
        worst = max((_excesses(earlier).get(identifier, 0) for earlier in told), default=0)
        if excess > worst and excess - worst >= margin:
            return True
    return False


def _excesses(reading: Reading) -> dict[str, float]:
    """How far past its limit the reading is, by type. A blood pressure can have two."""
    excesses = {reading.identifier: reading.excess}
    if reading.diastolic_excess:
        excesses[catalog.DIASTOLIC] = reading.diastolic_excess
    return excesses
