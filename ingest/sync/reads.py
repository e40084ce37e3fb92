"""The protocol's read routes. They see only the phone's own rows, since it deletes what it lacks."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from accounts.models import Person
from accounts.refusals import Refusal
from database import bulk
from ingest.days import stored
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
UUID_BYTES = 16
_SYNCED = f"FROM ingest_sample WHERE {stored.IN_RANGE} AND {stored.IS_ON_THE_PHONE}"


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
            "type": sample_type.identifier,
            "rows": sample_type.synced_rows,
            "earliest": to_ms(sample_type.synced_first),
            "latest": to_ms(sample_type.synced_last),
            "lastBatchAt": to_ms(sample_type.last_batch_us),
            "batches": sample_type.batches,
        }
        for sample_type in sorted(types, key=lambda sample_type: sample_type.identifier)
    ]


@read_route
def digest(request: HttpRequest, person: Person | None) -> list[dict[str, Any]]:
    sample_type, start, end = _selection(request, person)
    return [
        {"window": month // 1000, "rows": len(uuids) // UUID_BYTES, "digest": _xor(uuids).hex()}
        for month, uuids in (_months(sample_type.pk, start, end) if sample_type else ())
    ]


def _xor(uuids: bytes) -> bytes:
    """Lays one half over the other until one UUID is left, which saves a step of Python for each."""
    while len(uuids) > UUID_BYTES:
        cut = len(uuids) // UUID_BYTES // 2 * UUID_BYTES
        uuids = (int.from_bytes(uuids[:cut]) ^ int.from_bytes(uuids[cut:])).to_bytes(len(uuids) - cut)
    return uuids


@read_route
def uuids(request: HttpRequest, person: Person | None) -> dict[str, list[str]]:
    sample_type, start, end = _selection(request, person)
    if end - start > MAX_UUID_DAYS * DAY:
        raise Refusal(400, f"range exceeds {MAX_UUID_DAYS} days")
    sql = f"SELECT uuid {_SYNCED} ORDER BY start_us"
    found = bulk.execute(sql, [sample_type.pk, start, end]) if sample_type else ()
    return {"uuids": [uuid_text(uuid) for (uuid,) in found]}


def _months(type_id: int, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """Each UTC month that has rows, with their UUIDs joined. Empty months are skipped without a query."""
    while first := bulk.execute(
        f"SELECT start_us {_SYNCED} ORDER BY start_us LIMIT 1", [type_id, start, end]
    ):
        day = date.fromordinal(utc_day(first[0][0]))
        month = utc_midnight(day.replace(day=1).toordinal())
        following = month + monthrange(day.year, day.month)[1] * DAY
        yield month, bulk.joined("uuid", _SYNCED, [type_id, start, min(following, end)])
        start = following


def _selection(request: HttpRequest, person: Person | None) -> tuple[SampleType | None, int, int]:
    identifier = storable(request.GET.get("type", ""))
    if not identifier:
        raise Refusal(400, "type is required")
    start, end = _milliseconds(request, "from"), _milliseconds(request, "to")
    if end <= start:
        raise Refusal(400, "to must be after from")
    sample_type = SampleType.objects.filter(person=person, digest=digest_of([identifier])).first()
    start, end = (min(max(edge, MIN_MS), MAX_MS + 1) * 1000 for edge in (start, end))
    return sample_type, start, end


def _milliseconds(request: HttpRequest, name: str) -> int:
    text = request.GET.get(name, "")
    if not re.fullmatch(r"-?[0-9]{1,19}", text):
        raise Refusal(400, f"{name} must be a whole number of epoch milliseconds")
    return int(text)
