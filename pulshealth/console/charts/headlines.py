"""The figure above a chart."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from django.utils.text import capfirst
from django.utils.translation import gettext, ngettext

from accounts.models import Person
from ingest import catalog, display, numbers
from ingest.catalog import units
from ingest.catalog.units import hours_and_minutes
from ingest.instants import local_date
from ingest.merge import rules
from ingest.models import SampleType
from productapi.queries import buckets, care, cycles, history, moods, pressure, rings, samples, sleep, types
from productapi.queries.ranges import Days, today
from productapi.text import cycles as cycle_words
from productapi.text import moods as mood_words
from productapi.text.monitor_limits import beyond
from pulshealth.console.charts.kinds import chart_kind, scale_of
from pulshealth.console.charts.periods import finished


class Headline(NamedTuple):
    text: str
    # What is compared with the period before. None if up and down would mean nothing.
    number: float | None
    detail: str = ""
    # For a mean, how many days had data.
    days: int = 0


def of(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    """None if these days have no data, or the type cannot be drawn."""
    measure = _KINDS.get(chart_kind(sample_type))
    if not measure:
        return None
    return measure(person, sample_type, days)


def _overall(person: Person, sample_type: SampleType, days: Days) -> buckets.MetricBucket | None:
    return buckets.overall(person, types.info(sample_type), days)


def _daily(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    scale, whole = scale_of(sample_type), _overall(person, sample_type, finished(person, days))
    if whole and whole.days > 1:
        if days.last >= today(person):
            detail = ngettext(
                "Mean of %(count)s day with data, without today",
                "Mean of %(count)s days with data, without today",
                whole.days,
            )
        else:
            detail = ngettext(
                "Mean of %(count)s day with data", "Mean of %(count)s days with data", whole.days
            )
        mean = whole.value / whole.days
        text = gettext("%(amount)s a day") % {"amount": scale.text(mean)}
        return Headline(text, mean, detail % {"count": numbers.written(whole.days)}, whole.days)
    if whole:
        text = gettext("%(amount)s on one day") % {"amount": scale.text(whole.value)}
        return Headline(text, whole.value, gettext("The only whole day with data"), 1)
    so_far = _overall(person, sample_type, days)
    if not so_far:
        return None
    return Headline(gettext("%(amount)s so far today") % {"amount": scale.text(so_far.value)}, None)


def _total(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    is_reproductive = catalog.entry_of(sample_type.identifier).group == "reproductive"
    if is_reproductive and (result := _latest_result(person, sample_type, days)):
        return result
    whole = _overall(person, sample_type, days)
    if not whole:
        return None
    if sample_type.daily == "events":
        entries = round(whole.value)
        text = ngettext("%(count)s entry", "%(count)s entries", entries) % {"count": numbers.written(entries)}
    else:
        text = gettext("%(value)s in all") % {"value": scale_of(sample_type).text(whole.value)}
    return Headline(text, whole.value)


def _range(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    if sample_type.identifier == catalog.HEIGHT:
        return _latest_reading(person, sample_type, days)
    scale, whole = scale_of(sample_type), _overall(person, sample_type, days)
    if not whole:
        return None
    spread = ""
    if whole.min != whole.max or whole.min_out_of_range or whole.max_out_of_range:
        extremes = {
            "lowest": beyond(scale.text(whole.min), whole.min_out_of_range),
            "highest": beyond(scale.text(whole.max), whole.max_out_of_range),
        }
        spread = gettext("Lowest %(lowest)s, highest %(highest)s") % extremes
    text = gettext("%(value)s on average") % {"value": scale.text(whole.value)}
    return Headline(text, whole.value, spread, whole.days)


def _latest_reading(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    """For height, since the mean of a growing child's says nothing."""
    daily = history.series(person, types.info(sample_type), days)
    if not daily.days:
        return None
    day = date.fromordinal(daily.days[-1])
    readings = samples.points(sample_type.pk, Days(day, day).span(person.zone))
    # The phone may have sent only the day's mean.
    latest = readings[-1][1] if readings else daily.values[-1]
    values = {"result": scale_of(sample_type).text(latest), "date": display.day(day)}
    return Headline(gettext("%(result)s on %(date)s") % values, None)


def of_half(identifier: str, values: str) -> str:
    """Says which half of blood pressure the values are of, as an item of a list."""
    if identifier == catalog.SYSTOLIC:
        return gettext("systolic %(values)s") % {"values": values}
    return gettext("diastolic %(values)s") % {"values": values}


def _pressure(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    found = {
        info.identifier: buckets.overall(person, info, days) for info in types.stored(person, pressure.HALVES)
    }
    upper, lower = (found.get(half) for half in pressure.HALVES)
    if not (upper or lower):
        return None
    spreads = [
        of_half(identifier, display.span(f"{half.min:.0f}", f"{half.max:.0f}"))
        for identifier, half in zip(pressure.HALVES, (upper, lower), strict=True)
        if half and half.min is not None and half.min != half.max
    ]
    days_with_data = max(half.days for half in (upper, lower) if half)
    means = [half.value if half else None for half in (upper, lower)]
    text = gettext("%(value)s on average") % {"value": f"{units.pair(*means)} mmHg"}
    return Headline(text, means[0], capfirst(", ".join(spreads)), days_with_data)


def _sleep(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    if whole := _overall(person, sample_type, days):
        shortest, longest = (hours_and_minutes(minutes or 0) for minutes in (whole.min, whole.max))
        spread = ""
        if shortest != longest:
            extremes = {"shortest": shortest, "longest": longest}
            spread = gettext("Shortest %(shortest)s, longest %(longest)s") % extremes
        text = gettext("%(length)s asleep a night") % {"length": hours_and_minutes(whole.value)}
        return Headline(text, whole.value, spread, whole.days)
    in_bed = list(sleep.only_in_bed(sleep.nights(person, days)).values())
    if not in_bed:
        return None
    text = gettext("%(length)s in bed a night") % {"length": hours_and_minutes(rules.average(in_bed))}
    return Headline(text, None)


def _rings(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    found = rings.ring_days(person, days)
    if not found:
        return None
    closed: Counter[date] = Counter(
        day.date for day in found for value, goal in rings.goals(day) if value and goal and value / goal >= 1
    )
    text = ngettext(
        "All three closed on %(closed)s of %(count)s day",
        "All three closed on %(closed)s of %(count)s days",
        len(found),
    )
    all_closed = list(closed.values()).count(3)
    return Headline(
        text % {"closed": numbers.written(all_closed), "count": numbers.written(len(found))}, None
    )


def _doses(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    counts = care.doses(person, days.span(person.zone))
    if not counts:
        return None
    if counts.not_logged:
        text = gettext("%(taken)s taken, %(skipped)s skipped, %(not_logged)s not logged")
    else:
        text = gettext("%(taken)s taken, %(skipped)s skipped")
    text %= {
        "taken": numbers.written(counts.taken),
        "skipped": numbers.written(counts.skipped),
        "not_logged": numbers.written(counts.not_logged),
    }
    if counts.as_needed:
        values = {"doses": text, "count": numbers.written(counts.as_needed)}
        text = gettext("%(doses)s (%(count)s of those taken as needed)") % values
    return Headline(text, None)


def _mood(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    mood = moods.within(person, days)
    if not mood:
        return None
    return Headline(mood_words.average(mood), mood.mean_valence, mood_words.spread(mood), mood.days)


def _cycles(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    last = cycles.within(person, days).last_period
    if not last:
        return None
    return Headline(cycle_words.last_period(last), None, cycle_words.logged_until(days.last))


def _count(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    (entries,) = samples.counts_between(sample_type, days.span(person.zone))
    if not entries:
        return None
    return Headline(gettext("%(value)s in all") % {"value": numbers.written(entries)}, entries)


def _latest_result(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    """What a test showed matters more than how many were taken. None if entries have no result."""
    labels = {value: display.label(label) for value, label in catalog.labels(sample_type.identifier).items()}
    newest_first = samples.newest_first(sample_type.pk, days.span(person.zone))
    results = list(newest_first.filter(value__in=list(labels)).values_list("start_us", "value"))
    if len(labels) < 2 or not results:
        return None
    start, latest = results[0]
    values = {"result": labels[int(latest or 0)], "date": display.day(local_date(start, person.zone))}
    text = gettext("%(result)s on %(date)s") % values
    if len(results) == 1:
        return Headline(text, None)
    counts = Counter(labels[int(value or 0)] for _, value in results)
    text = gettext("%(result)s on %(date)s, the latest of %(count)d") % (values | {"count": len(results)})
    return Headline(text, None, ", ".join(f"{label} ({count})" for label, count in counts.most_common()))


_KINDS: dict[str, Callable[[Person, SampleType, Days], Headline | None]] = {
    "daily": _daily,
    "total": _total,
    "range": _range,
    "pressure": _pressure,
    "sleep": _sleep,
    "rings": _rings,
    "doses": _doses,
    "mood": _mood,
    "cycles": _cycles,
    "count": _count,
}
