"""No new data. Without it, that nothing was found would be false comfort."""

from datetime import timedelta

from django.utils import timezone

from accounts.models import Person
from ingest.instants import from_datetime, local_date
from productapi.findings.shapes import Finding, SilenceFigures
from productapi.queries import syncing
from productapi.queries.ranges import today

QUIET = timedelta(hours=48)


def now(person: Person) -> list[Finding]:
    last_phone_sync = syncing.last_phone_sync(person)
    last = last_phone_sync or person.last_sync
    if not last or timezone.now() - last < QUIET:
        return []
    last_us = from_datetime(last)
    finding = Finding(
        code="noNewData",
        topic="syncing",
        level="watch",
        identifiers=(),
        start=local_date(last_us, person.zone),
        end=today(person),
        key=f"noNewData:{last_us // 1000}",
        figures=SilenceFigures(last_us // 1000, bool(last_phone_sync), (timezone.now() - last).days),
    )
    return [finding]
