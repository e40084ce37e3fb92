"""Blood pressure. HealthKit stores a reading as two samples, which are paired here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from msgspec import UNSET

from accounts.models import Person
from ingest import catalog, feeds, sources
from ingest.feeds import forms
from ingest.instants import HOUR, local_date, minutes_of_day
from ingest.merge.rows import grouped
from ingest.merge.rules import average
from ingest.verdicts import Verdict
from productapi.queries import samples, types
from productapi.queries.ranges import EVERYTHING, Page, Span
from productapi.queries.shapes import IsBucket, Ms, Shape

HALVES = (catalog.SYSTOLIC, catalog.DIASTOLIC)
SLICE = 2_000
# Guidelines ask for morning and evening readings, and name no hours.
WINDOWS = {"Morning": (4, 12), "Evening": (17, 24)}
# The size of a slice from the newest end, where callers seldom want many.
RECENT = 110
# The European Society of Hypertension's schedule of 2021.
GUIDELINE_FEWEST_DAYS, GUIDELINE_MOST_DAYS, GUIDELINE_READINGS = 3, 7, 12


class BloodPressure(Shape):
    """In mmHg. A half that has no partner has null for the other."""

    time: Ms
    systolic: float | None
    diastolic: float | None
    source: str | None
    bucket: IsBucket = UNSET


class Mean(NamedTuple):
    systolic: float | None
    diastolic: float | None
    readings: int


def readings(person: Person, span: Span, page: Page = EVERYTHING) -> list[BloodPressure]:
    """Oldest first."""
    from_offset = islice(chain.from_iterable(slices(person, span, page)), page.offset, None)
    return list(islice(from_offset, page.limit))


def slices(person: Person, span: Span, page: Page = EVERYTHING) -> Iterator[list[BloodPressure]]:
    """All of the span, in slices no longer than it takes to reach the end of `page`."""
    halves, start, size = _halves(person), span.start, min(SLICE, page.slice.stop)
    while halves and start < span.end:
        # A slice ends between two instants, so that it never separates a pair.
        rest = [samples.readings(pk, Span(start, span.end)).order_by("start_us") for pk in halves]
        lasts = [last for rows in rest for last in rows.values_list("start_us", flat=True)[size - 1 : size]]
        end = min(lasts) + 1 if lasts else span.end
        yield _paired(person, halves, Span(start, end))
        start = end


def newest_first(person: Person, span: Span) -> Iterator[BloodPressure]:
    halves, end = _halves(person), span.end
    while halves and span.start < end:
        rest = [samples.readings(pk, Span(span.start, end)).order_by("-start_us") for pk in halves]
        firsts = [
            first for rows in rest for first in rows.values_list("start_us", flat=True)[RECENT - 1 : RECENT]
        ]
        start = max(firsts, default=span.start)
        yield from reversed(_paired(person, halves, Span(start, end)))
        end = start


def pair_of(person: Person, identifier: str, start_us: int, value: float) -> BloodPressure | None:
    """Returns the reading that has this half. None for another type, and for a bucket's extreme."""
    if identifier in HALVES:
        for reading in readings(person, Span(start_us, start_us + 1)):
            if value == (reading.systolic, reading.diastolic)[HALVES.index(identifier)]:
                return reading
    return None


def means(person: Person, found: Sequence[BloodPressure]) -> dict[str, Mean]:
    """Of readings that are oldest first: for each of WINDOWS that has any, and for all."""
    timed = _with_a_time_of_day(person, found)
    minutes = list(minutes_of_day((one.time * 1000 for one in timed), person.zone))
    parts = {
        name: [one for one, minute in zip(timed, minutes, strict=True) if first <= minute // 60 < end]
        for name, (first, end) in WINDOWS.items()
    }
    parts["All"] = list(found)
    return {name: mean(own) for name, own in parts.items() if own}


def _with_a_time_of_day(person: Person, oldest_first: Sequence[BloodPressure]) -> Sequence[BloodPressure]:
    """Leaves out buckets of more than an hour, whose start does not say when anything was measured."""
    if not any(reading.bucket for reading in oldest_first):
        return oldest_first
    span = Span(oldest_first[0].time * 1000, (oldest_first[-1].time + 1) * 1000)
    long_starts = set()
    for info in types.stored(person, HALVES):
        ends = samples.bucket_ends(info, span)
        for pk, start_us in samples.readings(info.id, span).values_list("pk", "start_us"):
            if pk in ends and ends[pk] - start_us > HOUR:
                long_starts.add(start_us // 1000)
    return [reading for reading in oldest_first if not (reading.bucket and reading.time in long_starts)]


def mean(found: Sequence[BloodPressure]) -> Mean:
    halves = (
        [value for one in found if (value := getattr(one, half)) is not None]
        for half in ("systolic", "diastolic")
    )
    systolic, diastolic = (average(values) if values else None for values in halves)
    return Mean(systolic, diastolic, len(found))


def is_short_run(oldest_first: Sequence[BloodPressure], zone: str) -> bool:
    """Whether there are readings, and all lie within seven days."""
    if not oldest_first:
        return False
    first = local_date(oldest_first[0].time * 1000, zone)
    last = local_date(oldest_first[-1].time * 1000, zone)
    return (last - first).days < GUIDELINE_MOST_DAYS


def guideline_mean(oldest_first: Sequence[BloodPressure], zone: str) -> Mean | None:
    """The mean of a run of three to seven days without its first day, if at least 12 readings are left.

    Half a reading and an app's mean do not count, and a reading that two apps wrote counts once.
    """
    if not is_short_run(oldest_first, zone):
        return None
    distinct = {}
    for reading in oldest_first:
        if reading.systolic is not None and reading.diastolic is not None and not reading.bucket:
            distinct[reading.time // 1000, reading.systolic, reading.diastolic] = reading
    days = list(grouped(distinct.values(), lambda reading: local_date(reading.time * 1000, zone)).values())
    counted = list(chain.from_iterable(days[1:]))
    if len(days) < GUIDELINE_FEWEST_DAYS or len(counted) < GUIDELINE_READINGS:
        return None
    return mean(counted)


def _halves(person: Person) -> dict[int, int]:
    """By type id: 0 for systolic, 1 for diastolic."""
    return {info.id: HALVES.index(info.identifier) for info in types.stored(person, HALVES)}


def _paired(person: Person, halves: dict[int, int], span: Span) -> list[BloodPressure]:
    """By instant, source and feed. Where several share those, they pair in the order they were stored."""
    columns = ("start_us", "pk", "source", "type", "value", "feed", "form", "imported_by", "verdict")
    rows = sorted(row for pk in halves for row in samples.readings(pk, span).values_list(*columns))
    identities = sources.identities(person.pk, {row[2] for row in rows})
    groups: dict[tuple[int, sources.Identity, int, bool], tuple[list[float], list[float]]] = defaultdict(
        lambda: ([], [])
    )
    singles = {(row[0], row[2]) for row in rows if row[-1] == Verdict.SINGLE}
    for start, _, source, type_id, value, number, form, import_id, _ in rows:
        feed = feeds.of_sample(number, import_id).number
        is_bucket = form in forms.BUCKETS and (start, source) not in singles
        groups[start, identities[source], feed, is_bucket][halves[type_id]].append(value)
    return [
        BloodPressure(start // 1000, systolic, diastolic, name or None, is_bucket or UNSET)
        for (start, (name, _), _, is_bucket), both in sorted(groups.items())
        # A bucket lacks a half only if that is hidden by single readings, which then stand for it.
        for systolic, diastolic in (zip(*both, strict=False) if is_bucket else zip_longest(*both))
    ]
