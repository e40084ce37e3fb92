"""One day of one person."""

from datetime import date, timedelta
from functools import partial
from operator import itemgetter

from django.http import Http404, HttpRequest, HttpResponse

from accounts.models import Person
from ingest import catalog, display
from ingest.instants import HOUR
from ingest.merge import rules
from ingest.models import SampleType
from ingest.models.fields import json_text
from productapi.queries import buckets, care, events, metrics, pressure, rings, samples, sleep, targets, types
from productapi.queries.ranges import Days, Page, Span, today
from productapi.queries.types import types_with_rows
from pulshealth import wording
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.charts import by_type, headlines, series, timelines
from pulshealth.console.charts.periods import drawable
from pulshealth.console.health import glance, notes
from pulshealth.console.health.lists import Lists, side_of, value_text
from pulshealth.console.tables import Row, Table

CURVES = (catalog.HEART_RATE, catalog.GLUCOSE)
MAX_ROWS = 200
# A type with more readings in a day gets one row with their range.
LISTED_READINGS = 24
_KINDS_WITH_TABLES = ("workout", "ecg", "stateOfMind", "medicationDose")
_READING_GROUPS = ("body", "vitals", "respiratory", "symptoms", "reproductive")


@of_viewed_person
def day_page(request: HttpRequest, person: Person, day: str) -> HttpResponse:
    try:
        chosen = drawable(date.fromisoformat(day))
    except ValueError:
        raise Http404 from None
    days = Days(chosen, chosen)
    span, own = days.span(person.zone), {one.identifier: one for one in types_with_rows(person)}
    ranges, lists = targets.of(person), Lists(person, span, Page(MAX_ROWS), "{time}")
    drawn = [_curve(person, own[name], span, ranges[name]) for name in CURVES if name in own]
    drawn += [_by_hour(person, own[catalog.STEPS], days)] if catalog.STEPS in own else []
    tables = {
        "Notes": notes.table(request, person, days),
        "Events": lists.events(),
        "Blood pressure": lists.pressures(),
        "Readings": _readings(person, list(own.values()), span, ranges),
        "Doses": lists.doses(),
        "Workouts": lists.workouts(),
        "Moods": lists.moods(),
        "Everything else": _others(person, list(own.values()), days),
    }
    return person_page(
        request,
        person,
        "day",
        heading=display.day(chosen, "l, {date}"),
        earlier=chosen - timedelta(1),
        later=chosen + timedelta(1) if chosen < today(person) else None,
        charts=[{"name": chart["series"][0]["name"], "data": json_text(chart)} for chart in drawn if chart],
        nights=[timelines.hypnogram(person, night) for night in sleep.with_intervals(person, days)],
        rings=[ring for one in rings.ring_days(person, days) for ring in glance.ring_drawings(one)],
        tables=[(name, table) for name, table in tables.items() if table.rows],
    )


def _curve(
    person: Person, sample_type: SampleType, span: Span, target: targets.Target
) -> by_type.Chart | None:
    extremes = samples.bucket_extremes(types.info(sample_type), span)
    points = sorted(samples.points(sample_type.pk, span) + [one[:2] for one in extremes], key=itemgetter(0))
    label = partial(display.time, zone=person.zone)
    return (
        timelines.curve(sample_type.identifier, sample_type.unit, points, span, label, target)
        if points
        else None
    )


def _by_hour(person: Person, sample_type: SampleType, days: Days) -> by_type.Chart | None:
    info, span, scale = types.info(sample_type), days.span(person.zone), headlines.scale_of(sample_type)
    whole = buckets.overall(person, info, days)
    if not whole:
        return None
    hours = {bucket.start * 1000: bucket.value for bucket in buckets.buckets(person, info, span, "hour")}
    starts = range(span.start, span.end, HOUR)
    bars = series.plain(str(sample_type), series.colour(info.identifier), list(map(hours.get, starts)), scale)
    detail = (
        "The total is the phone's own plus anything added by hand, and the hours are estimates"
        if hours
        else "Only the day's total was sent"
    )
    return {
        "kind": "bar",
        "unit": scale.unit,
        "heading": "Hour",
        "note": "By hour",
        "headline": f"{scale.text(round(whole.value))} in all",
        "detail": detail if abs(sum(hours.values()) - whole.value) >= 1 else "",
        "labels": [display.time(start, person.zone) for start in starts],
        "series": [bars],
    }


def _readings(person: Person, own: list[SampleType], span: Span, ranges: targets.Targets) -> Table:
    rows = []
    for sample_type in sorted(filter(_is_a_reading, own), key=str):
        link, target = glance.link_to(sample_type), ranges[sample_type.identifier]
        found = list(samples.newest_first(sample_type.pk, span)[: LISTED_READINGS + 1])
        if len(found) > LISTED_READINGS and (all_day := care.vital(types.info(sample_type), span)):
            scale = display.scale(sample_type.identifier, sample_type.unit)
            ends = [
                wording.flagged(scale.text(one), target.side(one))
                for one in (all_day.lowest, all_day.highest)
            ]
            marked = bool(target.side(all_day.lowest) or target.side(all_day.highest))
            rows.append(
                Row(link, [str(sample_type), f"{all_day.readings:,} readings", " to ".join(ends)], marked)
            )
            continue
        for sample in found:
            side = side_of(sample, target)
            value = wording.flagged(value_text(sample_type, sample), side)
            rows.append(
                Row(link, [str(sample_type), display.time(sample.start_us, person.zone), value], bool(side))
            )
    return Table(["Reading", "When", "Value"], rows)


def _others(person: Person, own: list[SampleType], days: Days) -> Table:
    """The day's value of each type that has no place above, so that any chart can lead here."""
    span, rows = days.span(person.zone), []
    elsewhere = {*CURVES, *pressure.HALVES, *events.TYPES, catalog.STEPS, catalog.SLEEP, catalog.RINGS}
    values = metrics.of_day(person, own, days.first)
    for one in sorted(own, key=str):
        if one.identifier in elsewhere or _is_a_reading(one) or one.kind in _KINDS_WITH_TABLES:
            continue
        if one.pk in values:
            how = " in all" if one.daily in rules.CUMULATIVE else " on average"
            rows.append(
                Row(glance.link_to(one), [str(one), headlines.scale_of(one).text(values[one.pk]) + how])
            )
        elif not one.daily and (entries := samples.counts_between(one, span)[0]):
            rows.append(Row(glance.link_to(one), [str(one), f"{entries:,} recorded"]))
    return Table(["What", "That day"], rows)


def _is_a_reading(sample_type: SampleType) -> bool:
    """Measurements of the body, and symptoms. Blood pressure and events have tables of their own."""
    entry = catalog.entries().get(sample_type.identifier)
    if sample_type.identifier in events.TYPES or headlines.chart_kind(sample_type) == "pressure":
        return False
    if entry is None:
        return sample_type.kind == "category"
    return entry.group in _READING_GROUPS or sample_type.identifier in (
        catalog.RESTING_HEART_RATE,
        catalog.HRV,
    )
