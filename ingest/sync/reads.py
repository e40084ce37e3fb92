"""The protocol's read routes. They see synced rows only: the phone deletes what it does not know."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from accounts.db.bulk import select
from accounts.models import Person
from accounts.refusals import Refusal
from ingest.instants import DAY, MAX_MS, MIN_MS, to_ms, utc_day, utc_midnight
from ingest.models import SampleType
from ingest.models.fields import uuid_text
from ingest.store.lookups import digest_of
from ingest.sync.caller import read_route
from ingest.wire.errors import PROTOCOL_VERSION
from ingest.wire.values import storable

FEATURES = [
    "batches",
    "stats",
    "digest",
    "uuids",
    "aggregates",
    "activitySummaries",
    "routes",
    "series",
    "profile",
]
MAX_UUID_DAYS = 35
_SYNCED = (
    "FROM ingest_sample WHERE type_id = %s AND start_us >= %s AND start_us < %s AND imported_by_id IS NULL"
)


@read_route
def capabilities(request: HttpRequest, person: Person | None) -> dict[str, Any]:
    return {
        "protocolVersions": [PROTOCOL_VERSION],
        "features": FEATURES,
        "server": "pulshealth-django",
        "version": settings.VERSION,
    }


@read_route
def stats(request: HttpRequest, person: Person | None) -> list[dict[str, Any]]:
    types = SampleType.objects.filter(person=person).exclude(synced_rows=0, batches=0)
    return [
        {
            "type": kept.identifier,
            "rows": kept.synced_rows,
            "earliest": to_ms(kept.synced_first),
            "latest": to_ms(kept.synced_last),
            "lastBatchAt": to_ms(kept.last_batch_us),
            "batches": kept.batches,
        }
        for kept in sorted(types, key=lambda kept: kept.identifier)
    ]


@read_route
def digest(request: HttpRequest, person: Person | None) -> list[dict[str, Any]]:
    kept, start, end = _selection(request, person)
    windows = []
    for month, rows in _months(kept.pk, start, end) if kept else ():
        combined = 0
        for (uuid,) in rows:
            combined ^= int.from_bytes(uuid)
        windows.append({"window": month // 1000, "rows": len(rows), "digest": f"{combined:032x}"})
    return windows


@read_route
def uuids(request: HttpRequest, person: Person | None) -> dict[str, list[str]]:
    kept, start, end = _selection(request, person)
    if end - start > MAX_UUID_DAYS * DAY:
        raise Refusal(400, f"range exceeds {MAX_UUID_DAYS} days")
    rows = select(f"SELECT uuid {_SYNCED} ORDER BY start_us", [kept.pk, start, end]) if kept else []
    return {"uuids": [uuid_text(uuid) for (uuid,) in rows]}


def _months(type_id: int, start: int, end: int) -> Iterator[tuple[int, list[Any]]]:
    """Each UTC month that has rows, found through the index so that empty years cost nothing."""
    while first := select(f"SELECT start_us {_SYNCED} ORDER BY start_us LIMIT 1", [type_id, start, end]):
        day = date.fromordinal(utc_day(first[0][0]))
        month = utc_midnight(day.replace(day=1).toordinal())
        following = month + monthrange(day.year, day.month)[1] * DAY
        yield month, select(f"SELECT uuid {_SYNCED}", [type_id, start, min(following, end)])
        start = following


def _selection(request: HttpRequest, person: Person | None) -> tuple[SampleType | None, int, int]:
    identifier = storable(request.GET.get("type", ""))
    if not identifier:
        raise Refusal(400, "type is required")
    start, end = _milliseconds(request, "from"), _milliseconds(request, "to")
    if end <= start:
        raise Refusal(400, "to must be after from")
    kept = SampleType.objects.filter(person=person, digest=digest_of([identifier])).first()
    start, end = (min(max(edge, MIN_MS), MAX_MS + 1) * 1000 for edge in (start, end))
    return kept, start, end


def _milliseconds(request: HttpRequest, name: str) -> int:
    text = request.GET.get(name, "")
    if not re.fullmatch(r"-?[0-9]{1,19}", text):
        raise Refusal(400, f"{name} must be a whole number of epoch milliseconds")
    return int(text)
