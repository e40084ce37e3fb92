"""From the six wrapped line types to the typed batch."""

from datetime import date
from functools import cache
from typing import Any

from msgspec.json import Decoder
from msgspec.structs import astuple

from ingest.batch import NewAggregate, NewRingDay, NewRoute, NewSeries, Profile
from ingest.instants import SECOND, from_ms, utc_day
from ingest.models import RingDay
from ingest.wire import lines
from ingest.wire.errors import BadField
from ingest.wire.values import context, optional_time, required_time, storable, uuid_bytes

MAX_LINE_POINTS = 4_000
MAX_BATCH_POINTS = 100_000
KEYS = lines.Wrapped.__struct_encode_fields__
_decode = Decoder(lines.Wrapped).decode


class WrappedReader:
    """Reads the wrapped lines of one batch."""

    def __init__(self) -> None:
        self.points = {"route": 0, "series": 0}
        self.context = cache(context)

    def deletion(self, text: bytes) -> bytes:
        return uuid_bytes(_payload(text, "deleted").uuid, "deleted.uuid")

    def route(self, text: bytes) -> NewRoute:
        line: lines.Route = _payload(text, "route")
        points = [
            (time, *astuple(point)[1:-1], self.context(point.temporal_context))
            for time, point in zip(self._times("route", line.points), line.points, strict=True)
        ]
        return NewRoute(uuid_bytes(line.workout_uuid, "route.workoutUUID"), points, line.imported is True)

    def series(self, text: bytes) -> NewSeries:
        line: lines.Series = _payload(text, "series")
        points = [
            (time, point.value, self.context(point.temporal_context))
            for time, point in zip(self._times("series", line.points), line.points, strict=True)
        ]
        workout = uuid_bytes(line.workout_uuid, "series.workoutUUID")
        return NewSeries(workout, storable(line.type), storable(line.unit), points, line.imported is True)

    def aggregate(self, text: bytes) -> NewAggregate:
        line: lines.Aggregate = _payload(text, "aggregate")
        start = required_time(line.bucket_start, "aggregate.bucketStart")
        if line.bucket_end <= line.bucket_start:
            raise BadField("aggregate.bucketEnd", "not after bucketStart")
        return NewAggregate(
            storable(line.type),
            line.func,
            line.interval_value,
            line.interval_unit,
            line.device_filter,
            start,
            from_ms(line.bucket_end),
            line.value,
            storable(line.unit),
            self.context(line.bucket_start_context),
            self.context(line.bucket_end_context),
            line.partial is True,
        )

    def ring_day(self, text: bytes) -> NewRingDay:
        line: lines.ActivitySummary = _payload(text, "activitySummary")
        start = required_time(line.instant, "activitySummary.date")
        offset = line.temporal_context.utc_offset_seconds if line.temporal_context else 0
        day = line.local_date or date.fromordinal(utc_day(start + offset * SECOND))
        values = tuple(getattr(line, name) for name in RingDay.VALUES)
        return NewRingDay(day, start, values, self.context(line.temporal_context), line.imported is True)

    def profile(self, text: bytes) -> Profile:
        line: lines.Profile = _payload(text, "profile")
        birth = optional_time(line.date_of_birth)
        return Profile(storable(line.name), storable(line.email), birth, line.biological_sex)

    def _times(self, key: str, points: list[Any]) -> list[int]:
        self.points[key] += len(points)
        if len(points) > MAX_LINE_POINTS:
            raise BadField(f"{key}.points", f"more than {MAX_LINE_POINTS} points in one line", 413)
        if self.points[key] > MAX_BATCH_POINTS:
            raise BadField(f"{key}.points", f"more than {MAX_BATCH_POINTS} {key} points in one batch", 413)
        return [required_time(point.t, f"{key}.points[{index}].t") for index, point in enumerate(points)]


def _payload(text: bytes, key: str) -> Any:
    payloads = dict(zip(KEYS, astuple(_decode(text)), strict=True))
    payload = payloads.pop(key)
    if payload is None:
        raise BadField(key, "missing or null")
    for other, extra in payloads.items():
        if extra is not None:
            raise BadField(other, f"a second wrapper key beside {key}")
    return payload
