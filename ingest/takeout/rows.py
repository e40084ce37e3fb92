"""From stored rows back to protocol lines, a slice at a time."""

from collections.abc import Iterator
from typing import Any

from accounts.models import Person
from ingest import catalog, models
from ingest.instants import utc_midnight
from ingest.models.fields import uuid_text
from ingest.takeout.lookups import Lookups, milliseconds, present
from ingest.takeout.samples import sample_lines
from ingest.wire import lines
from ingest.wire.wrapped import MAX_LINE_POINTS
from ingest.wire.writer import Line

SLICE = 1_000


def everything(person: Person) -> Iterator[tuple[str, Iterator[Line]]]:
    """Lines by the label of their batches."""
    lookups = Lookups(person)
    types = list(models.SampleType.objects.filter(person=person).order_by("id"))
    yield catalog.RINGS, _profile(person)
    for sample_type in types:
        yield sample_type.identifier, sample_lines(sample_type, lookups)
    yield catalog.WORKOUT, _routes(person, lookups)
    yield catalog.WORKOUT, _series(person, lookups)
    for sample_type in types:
        yield sample_type.identifier, _aggregates(sample_type, lookups)
    yield catalog.RINGS, _ring_days(person, lookups)


def _profile(person: Person) -> Iterator[Line]:
    """No line for an empty profile, since that would clear the profile on the receiving server."""
    birth = None if person.birth_us is None else person.birth_us / 1000
    if person.born:
        birth = utc_midnight(person.born.toordinal()) / 1000
    fields = {
        "name": person.name,
        "email": person.email,
        "dateOfBirth": birth,
        "biologicalSex": person.biological_sex,
    }
    if present(fields):
        yield {"profile": fields}


def _routes(person: Person, lookups: Lookups) -> Iterator[Line]:
    for route in models.Route.objects.filter(person=person, deletion=None).order_by("id"):
        for points in _points(models.RoutePoint.objects.filter(route=route), lines.RoutePoint, lookups):
            marked = True if route.imported_by_id else None
            yield {"route": lines.Route(uuid_text(route.workout_uuid), points, marked)}


def _series(person: Person, lookups: Lookups) -> Iterator[Line]:
    for series in (
        models.Series.objects.filter(person=person, deletion=None).select_related("type").order_by("id")
    ):
        for points in _points(models.SeriesPoint.objects.filter(series=series), lines.SeriesPoint, lookups):
            marked = True if series.imported_by_id else None
            yield {
                "series": lines.Series(
                    uuid_text(series.workout_uuid), series.type.identifier, points, series.type.unit, marked
                )
            }


def _points(rows: Any, shape: Any, lookups: Lookups) -> Iterator[list[Any]]:
    """A point's columns are in the order of its line's fields."""
    columns = [field.attname for field in rows.model._meta.concrete_fields[2:]]
    rows = left = rows.order_by("time_us").values_list(*columns)
    while points := list(left[:MAX_LINE_POINTS]):
        yield [shape(milliseconds(time), *rest, lookups.context(context)) for time, *rest, context in points]
        left = rows.filter(time_us__gt=points[-1][0])


def _aggregates(sample_type: models.SampleType, lookups: Lookups) -> Iterator[Line]:
    """In the order of writing, which decides between two buckets for one date."""
    rows = models.Aggregate.objects.order_by("written")
    keys = (
        list(rows.filter(type=sample_type).values_list("pk", flat=True)) if sample_type.aggregate_rows else []
    )
    for first in range(0, len(keys), SLICE):
        for a in rows.filter(pk__in=keys[first : first + SLICE]):
            series: Any = sample_type.identifier, a.func, a.interval_value, a.interval_unit, a.device_filter
            # Rounding to microseconds can have left a bucket without length.
            span = milliseconds(a.start_us), milliseconds(max(a.end_us, a.start_us + 1))
            contexts = lookups.context(a.start_context_id), lookups.context(a.end_context_id)
            line = dict(
                zip(
                    lines.Aggregate.__struct_encode_fields__,
                    (*series, *span, a.value, a.unit, *contexts, a.partial),
                    strict=True,
                )
            )
            yield {"aggregate": present(line) | {"value": a.value}}


def _ring_days(person: Person, lookups: Lookups) -> Iterator[Line]:
    for day in models.RingDay.objects.filter(person=person).order_by("date"):
        values = {name: getattr(day, name) for name in day.VALUES}
        marked = True if day.imported_by_id else None
        context = lookups.context(day.context_id)
        yield {
            "activitySummary": lines.ActivitySummary(
                milliseconds(day.start_us), day.date, context, **values, imported=marked
            )
        }
