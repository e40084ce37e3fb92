"""A type's readings for a doctor's system: one by one, or a day's summary where there are many."""

from datetime import date
from typing import NamedTuple

from accounts.models import Person
from ingest.instants import local_date, midnight
from ingest.models import SampleType
from productapi.queries import buckets, history, monitor_limits, samples, types
from productapi.queries.monitor_limits import OutOfRange
from productapi.queries.ranges import Span, today

DENSE = 12


class Measurement(NamedTuple):
    value: float
    # An instant, or the day that is summed up.
    when: int | date
    source: str | None = None
    is_mean: bool = False
    readings: int = 1
    extremes: tuple[float | None, float | None] = (None, None)
    out_of_range: OutOfRange | None = None
    extremes_out_of_range: tuple[OutOfRange | None, OutOfRange | None] = (None, None)


def within(person: Person, sample_type: SampleType, span: Span) -> list[Measurement]:
    """Oldest first. A total is given for whole days only."""
    info, found = types.info(sample_type), []
    by_day = {
        local_date(one.start * 1000, person.zone): one for one in buckets.buckets(person, info, span, "day")
    }
    if history.is_total(info):
        return [Measurement(one.value, day) for day, one in by_day.items() if day < today(person)]
    edges = [midnight(day.toordinal(), person.zone) for day in by_day]
    counts = samples.counts_between(sample_type, [*edges, max(span.end, edges[-1] + 1)]) if edges else []
    limits = monitor_limits.within(person, info, span)
    for (day, whole), count in zip(by_day.items(), counts, strict=True):
        if count > DENSE or not count:
            marks = whole.min_out_of_range or None, whole.max_out_of_range or None
            found.append(
                Measurement(whole.value, day, None, True, count, (whole.min, whole.max), None, marks)
            )
            continue
        inside = Span(max(whole.start * 1000, span.start), min(whole.end * 1000, span.end))
        for row in samples.readings(info.id, inside).select_related("source").order_by("start_us", "uuid"):
            reading = Measurement(row.value or 0, row.start_us, row.source.name, row.is_bucket)
            found.append(reading._replace(out_of_range=limits.of_sample(row.pk)))
    return found
