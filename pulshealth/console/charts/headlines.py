"""The figure above a chart, and how it compares with the period before."""

from collections import Counter
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from accounts.models import Person
from ingest import catalog, display
from ingest.catalog import units
from ingest.catalog.units import hours_and_minutes
from ingest.instants import local_date
from ingest.merge import rules
from ingest.models import SampleType
from productapi.formats.markdown import dose_counts
from productapi.queries import buckets, care, cycles, moods, pressure, rings, samples, sleep, types
from productapi.queries.ranges import Days, today
from productapi.text import cycles as cycle_words
from productapi.text import moods as mood_words
from pulshealth import wording
from pulshealth.console.charts.periods import Period

# The period before is compared only if it has this share of as many days with data.
_MOST = 0.75


class Headline(NamedTuple):
    text: str
    # What is compared with the period before. None if up and down would mean nothing.
    number: float | None
    detail: str = ""
    # For a mean, how many days had data.
    days: int = 0


def chart_kind(sample_type: SampleType) -> str:
    """The type's kind of chart (see fixtures/catalog.toml), or "" if the type cannot be drawn."""
    entry = catalog.entries().get(sample_type.identifier)
    if entry and entry.chart:
        return entry.chart
    if sample_type.daily:
        return "total" if sample_type.daily in rules.CUMULATIVE else "range"
    return "" if sample_type.kind == "quantity" else "count"


def scale_of(sample_type: SampleType) -> units.Scale:
    """The scale in which the type's daily values are shown."""
    return display.scale(sample_type.identifier, buckets.unit_of(types.info(sample_type)))


def compared(person: Person, sample_type: SampleType, period: Period) -> tuple[Headline | None, str]:
    measure = _KINDS.get(chart_kind(sample_type))
    now = measure(person, sample_type, period.days) if measure else None
    # The date of the last period is no figure to compare.
    if not (measure and now and period.before) or measure is _cycles:
        return now, ""
    then = measure(person, sample_type, period.before)
    length = (period.days.last - period.days.first).days + 1
    before = f"the {length} days before"
    if not then:
        return now, f"Nothing recorded in {before}"
    if then.days and then.days < _MOST * min(length, now.days or length):
        return now, f"Only {then.days:,} of {before} have data: {then.text}"
    began = local_date(min(sample_type.span or [0]), person.zone)
    if not then.days and length > 31 and (period.before.last - began).days < _MOST * length:
        return now, f"Recorded only since {display.day(began)}, so not compared with {before}"
    if then.text == now.text:
        return now, f"The same as in {before}"
    if now.number is None or then.number is None or now.number == then.number:
        return now, f"In {before}: {then.text}"
    return now, f"{'Up' if now.number > then.number else 'Down'} from {then.text} in {before}"


def finished(person: Person, days: Days) -> Days:
    """The days that are over. Today is left out, since its total is still growing."""
    return Days(days.first, min(days.last, today(person) - timedelta(1)))


def _overall(person: Person, sample_type: SampleType, days: Days) -> buckets.MetricBucket | None:
    return buckets.overall(person, types.info(sample_type), days)


def _daily(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    scale, whole = scale_of(sample_type), _overall(person, sample_type, finished(person, days))
    if whole and whole.days > 1:
        left_out = ", without today" if days.last >= today(person) else ""
        mean = whole.value / whole.days
        return Headline(
            f"{scale.text(mean)} a day", mean, f"Mean of {whole.days:,} days with data{left_out}", whole.days
        )
    if whole:
        return Headline(
            f"{scale.text(whole.value)} on one day", whole.value, "The only whole day with data", 1
        )
    so_far = _overall(person, sample_type, days)
    return Headline(f"{scale.text(so_far.value)} so far today", None) if so_far else None


def _total(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    whole = _overall(person, sample_type, days)
    return Headline(f"{scale_of(sample_type).text(whole.value)} in all", whole.value) if whole else None


def _range(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    scale, whole = scale_of(sample_type), _overall(person, sample_type, days)
    if not whole:
        return None
    spread = (
        f"Lowest {scale.text(whole.min)}, highest {scale.text(whole.max)}" if whole.min != whole.max else ""
    )
    return Headline(f"{scale.text(whole.value)} on average", whole.value, spread, whole.days)


def _pressure(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    found = {
        info.identifier: buckets.overall(person, info, days) for info in types.stored(person, pressure.HALVES)
    }
    upper, lower = (found.get(half) for half in pressure.HALVES)
    if not (upper or lower):
        return None
    spreads = [
        f"{name} {half.min:.0f} to {half.max:.0f}"
        for name, half in (("systolic", upper), ("diastolic", lower))
        if half and half.min is not None and half.min != half.max
    ]
    days_with_data = max(half.days for half in (upper, lower) if half)
    means = [half.value if half else None for half in (upper, lower)]
    return Headline(
        f"{units.pair(*means)} mmHg on average", means[0], ", ".join(spreads).capitalize(), days_with_data
    )


def _sleep(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    if whole := _overall(person, sample_type, days):
        shortest, longest = (hours_and_minutes(minutes or 0) for minutes in (whole.min, whole.max))
        spread = f"Shortest {shortest}, longest {longest}" if shortest != longest else ""
        return Headline(f"{hours_and_minutes(whole.value)} asleep a night", whole.value, spread, whole.days)
    in_bed = list(sleep.only_in_bed(sleep.nights(person, days)).values())
    return Headline(f"{hours_and_minutes(rules.average(in_bed))} in bed a night", None) if in_bed else None


def _rings(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    found = rings.ring_days(person, days)
    closed: Counter[date] = Counter(
        day.date for day in found for value, goal in rings.goals(day) if value and goal and value / goal >= 1
    )
    text = f"All three closed on {list(closed.values()).count(3)} of {wording.count(len(found), 'day')}"
    return Headline(text, None) if found else None


def _doses(person: Person, sample_type: SampleType, days: Days) -> Headline | None:
    counts = care.doses(person, days.span(person.zone))
    return Headline(dose_counts(counts), None) if counts else None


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
    return Headline(f"{entries:,} in all", entries) if entries else None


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
