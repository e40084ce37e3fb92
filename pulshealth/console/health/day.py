"""One day of one person."""

from datetime import date, timedelta

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext, ngettext

from accounts.access import Access, may
from accounts.models import Person
from ingest import catalog, display, numbers
from ingest.instants import HOUR
from ingest.merge import rules
from ingest.models import SampleType
from ingest.models.fields import json_text
from productapi import findings
from productapi.queries import (
    buckets,
    care,
    events,
    metrics,
    monitor_limits,
    pressure,
    rings,
    samples,
    sleep,
    targets,
    types,
)
from productapi.queries.ranges import Days, Page, Span, today
from productapi.queries.types import types_with_rows
from productapi.text.monitor_limits import beyond
from pulshealth.console.access import of_viewed_person, person_page
from pulshealth.console.charts import by_type, kinds, series, timelines
from pulshealth.console.charts.periods import drawable
from pulshealth.console.health import alphabet, day_curves, finding_lines, glance, marks, notes
from pulshealth.console.health.lists import Lists, bucket_end, value_text
from pulshealth.console.tables import Row, Table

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
    sees_records = may(request.user, Access.RECORDS, person)
    drawn = day_curves.curves(person, own, days, sees_records)
    if catalog.STEPS in own and (steps := _by_hour(person, own[catalog.STEPS], days)):
        drawn.append(steps)
    tables = {
        gettext("Notes"): notes.table(request, person, days),
        gettext("Events"): lists.events(),
        gettext("Blood pressure"): lists.pressures(),
        gettext("Readings"): _readings(person, list(own.values()), span, ranges),
        gettext("Doses"): lists.doses(),
        gettext("Workouts"): lists.workouts(),
        gettext("Moods"): lists.moods(),
        gettext("Everything else"): _others(person, list(own.values()), days),
    }
    of_day = findings.of_day(person, chosen, sees_records)
    return person_page(
        request,
        person,
        "day",
        heading=display.day(chosen, "l, {date}"),
        # Notes have a table, from which they can be edited.
        lines=[finding_lines.line_of(person, finding) for finding in of_day if finding.code != "careNote"],
        earlier=chosen - timedelta(1),
        later=chosen + timedelta(1) if chosen < today(person) else None,
        charts=[
            {"name": chart.get("title", chart["series"][0]["name"]), "data": json_text(chart)}
            for chart in drawn
        ],
        nights=[timelines.hypnogram(person, night) for night in sleep.with_intervals(person, days)],
        rings=[ring for one in rings.ring_days(person, days) for ring in glance.ring_drawings(one)],
        tables=[(name, table) for name, table in tables.items() if table.rows],
    )


def _by_hour(person: Person, sample_type: SampleType, days: Days) -> by_type.Chart | None:
    info, span, scale = types.info(sample_type), days.span(person.zone), kinds.scale_of(sample_type)
    whole = buckets.overall(person, info, days)
    if not whole:
        return None
    hours = {bucket.start * 1000: bucket.value for bucket in buckets.buckets(person, info, span, "hour")}
    starts = range(span.start, span.end, HOUR)
    bars = series.plain(
        by_type.title(sample_type), series.colour(info.identifier), list(map(hours.get, starts)), scale
    )
    if abs(sum(hours.values()) - whole.value) < 1:
        detail = ""
    elif hours:
        detail = gettext(
            "The total is the phone's own plus anything added by hand, and the hours are estimates"
        )
    else:
        detail = gettext("Only the day's total was sent")
    return {
        "kind": "bar",
        "unit": scale.unit,
        "heading": gettext("Hour"),
        "note": gettext("By hour"),
        "headline": gettext("%(value)s in all") % {"value": scale.text(round(whole.value))},
        "detail": detail,
        "labels": [display.time(start, person.zone) for start in starts],
        "series": [bars],
    }


def _readings(person: Person, own: list[SampleType], span: Span, ranges: targets.Targets) -> Table:
    rows = []
    for sample_type in alphabet.by_name(filter(_is_a_reading, own)):
        link, name, identifier = (
            glance.link_to(sample_type),
            by_type.title(sample_type),
            sample_type.identifier,
        )
        newest_first = samples.newest_first(sample_type.pk, span).prefetch_related("metadata_keys")
        listed = list(newest_first[: LISTED_READINGS + 1])
        if len(listed) > LISTED_READINGS and (all_day := care.vital(types.info(sample_type), span)):
            scale = display.scale(identifier, sample_type.unit)
            low_mark = marks.of_values(identifier, [all_day.lowest], ranges)
            high_mark = marks.of_values(identifier, [all_day.highest], ranges)
            limits = monitor_limits.within(person, types.info(sample_type), span)
            lowest = beyond(scale.text(all_day.lowest), limits.of_lowest(all_day.lowest))
            highest = beyond(scale.text(all_day.highest), limits.of_highest(all_day.highest))
            ends = {"lowest": f"{lowest} {low_mark}".strip(), "highest": f"{highest} {high_mark}".strip()}
            # Translators: a day's readings. Each end may close with a mark, such as "very low".
            value = gettext("%(lowest)s to %(highest)s") % ends
            count = ngettext("%(count)s reading", "%(count)s readings", all_day.readings)
            count %= {"count": numbers.written(all_day.readings)}
            rows.append(Row(link, [name, count, value], bool(low_mark or high_mark)))
            continue
        for sample in listed:
            mark = marks.of_values(identifier, sample.extremes, ranges)
            when = display.period(sample.start_us, bucket_end(sample), person.zone, "{time}")
            rows.append(
                Row(link, [name, when, f"{value_text(sample_type, sample)} {mark}".strip()], bool(mark))
            )
    return Table([gettext("Reading"), gettext("When"), gettext("Value")], rows)


def _others(person: Person, own: list[SampleType], days: Days) -> Table:
    """The day's value of each type that has no place above, so that any chart can lead here."""
    span, rows = days.span(person.zone), []
    elsewhere = {
        *day_curves.ALWAYS,
        *pressure.HALVES,
        *events.TYPES,
        catalog.STEPS,
        catalog.SLEEP,
        catalog.RINGS,
    }
    values = metrics.of_day(person, own, days.first)
    for sample_type in alphabet.by_name(own):
        if sample_type.identifier in elsewhere or _is_a_reading(sample_type):
            continue
        if sample_type.kind in _KINDS_WITH_TABLES:
            continue
        if sample_type.pk in values:
            value = {"value": kinds.scale_of(sample_type).text(values[sample_type.pk])}
            if sample_type.daily in rules.CUMULATIVE:
                text = gettext("%(value)s in all") % value
            else:
                text = gettext("%(value)s on average") % value
        elif not sample_type.daily and (entries := samples.counts_between(sample_type, span)[0]):
            text = ngettext("%(count)s recorded", "%(count)s recorded", entries)
            text %= {"count": numbers.written(entries)}
        else:
            continue
        rows.append(Row(glance.link_to(sample_type), [by_type.title(sample_type), text]))
    return Table([gettext("What"), gettext("That day")], rows)


def _is_a_reading(sample_type: SampleType) -> bool:
    """Measurements of the body, and symptoms. Blood pressure and events have tables of their own."""
    entry = catalog.entries().get(sample_type.identifier)
    if sample_type.identifier in events.TYPES or kinds.chart_kind(sample_type) == "pressure":
        return False
    if entry is None:
        return sample_type.kind == "category"
    return entry.group in _READING_GROUPS or sample_type.identifier in (
        catalog.RESTING_HEART_RATE,
        catalog.HRV,
    )
