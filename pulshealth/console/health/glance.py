"""How a person is, at a glance: what Home's card and the top of their overview show."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.urls import reverse

from accounts.models import Person, Pin
from ingest import catalog, display, units
from ingest.instants import local_date
from ingest.models import SampleType
from productapi.formats.markdown import hours_and_minutes
from productapi.queries import care, metrics, pressure, rings, sleep, targets
from productapi.queries.ranges import Days, Span
from productapi.queries.types import info
from pulshealth.console import wording
from pulshealth.console.charts import by_type, headlines
from pulshealth.console.charts.periods import Period, today

VITALS = (catalog.SYSTOLIC, *care.VITALS, catalog.HEART_RATE, catalog.RESTING_HEART_RATE, catalog.WEIGHT)
WEEK = 7
EVENT_DAYS = 30


class Tile(NamedTuple):
    name: str
    link: str
    value: str
    # How old the value is, and whether it is out of range.
    age: str = ""
    flag: str = ""
    lines: tuple[str, ...] = ()


class Happening(NamedTuple):
    text: str
    link: str
    tone: str = "warn"


def leading(types: list[SampleType], login_id: Any, usual: tuple[str, ...]) -> list[SampleType]:
    """The types to show first: those that the login has pinned, then the `usual` ones."""
    if not types:
        return []
    pins = Pin.objects.filter(login=login_id, person=types[0].person_id).values_list("type_id", flat=True)
    ordered = [one for pk in pins for one in types if one.pk == pk]
    ordered += [one for identifier in usual for one in types if one.identifier == identifier]
    # The two halves of blood pressure have one title, and show once.
    by_title: dict[str, SampleType] = {}
    for sample_type in ordered:
        by_title.setdefault(by_type.title(sample_type), sample_type)
    return list(by_title.values())


def of(person: Person, types: list[SampleType], login_id: Any) -> dict[str, Any]:
    shown, ranges = leading(types, login_id, VITALS), targets.of(person)
    latest = {one.identifier: one for one in metrics.latest(person, [one.identifier for one in shown])}
    by_identifier = {one.identifier: one for one in types}
    now = Days(today(person), today(person))
    return {
        "vitals": [_tile(person, one, latest.get(one.identifier), ranges) for one in shown],
        "happenings": _happenings(person, by_identifier),
        "activity": [
            *([_steps(person, by_identifier[catalog.STEPS])] if catalog.STEPS in by_identifier else ()),
            *([_sleep(person, by_identifier[catalog.SLEEP])] if catalog.SLEEP in by_identifier else ()),
        ],
        "rings": [ring for day in rings.ring_days(person, now) for ring in ring_drawings(day)],
    }


def ring_drawings(day: rings.ActivityDay) -> list[dict[str, Any]]:
    drawings = []
    for index, (name, colour, value, goal, unit) in enumerate(by_type.goals(day)):
        scale = display.scale("", unit)
        amounts = " / ".join(
            f"{scale.shown(amount):,.0f}" for amount in ([value or 0, goal] if goal else [value or 0])
        )
        drawings.append(
            {
                "name": name,
                "colour": colour,
                "radius": 44 - 13 * index,
                "percent": round(100 * min(max(value / goal, 0), 1)) if value and goal else 0,
                "text": f"{amounts} {scale.unit}",
            }
        )
    return drawings


def link_to(sample_type: SampleType) -> str:
    return reverse("admin:type", args=[sample_type.person_id, sample_type.pk])


def _last(person: Person, days: int) -> Days:
    return Days(today(person) - timedelta(days - 1), today(person))


def _tile(
    person: Person, sample_type: SampleType, latest: metrics.LatestMetric | None, ranges: targets.Targets
) -> Tile:
    """The latest reading of a type that is averaged, or else the last week's figure."""
    week, comparison = headlines.compared(person, sample_type, Period("week", _last(person, WEEK)))
    tile = Tile(
        by_type.title(sample_type), link_to(sample_type), week.text if week else "None", f"Last {WEEK} days"
    )
    kind, target = headlines.chart_kind(sample_type), ranges[sample_type.identifier]
    lines = [f"Last {WEEK} days: {week.text}", week.detail, comparison] if week else []
    if kind == "pressure" and (reading := next(pressure.newest_first(person, Span()), None)):
        value, time = f"{units.pair(reading.systolic, reading.diastolic)} mmHg", reading.time
        flag = wording.pressure_flag(reading, ranges)
    elif kind in ("range", "") and latest:
        value, time = display.scale(latest.identifier, latest.unit).text(latest.value), latest.timestamp
        flag = wording.flagged("", target.side(latest.value))
    else:
        return tile._replace(lines=tuple(filter(None, [comparison])))
    if week and (outside := _readings_outside(person, sample_type, ranges)):
        lines.insert(2, f"{wording.count(outside, 'reading')} out of range")
    return tile._replace(
        value=value, age=wording.ago(time * 1000), flag=flag, lines=tuple(filter(None, lines))
    )


def _readings_outside(person: Person, sample_type: SampleType, ranges: targets.Targets) -> int:
    span, target = _last(person, WEEK).span(person.zone), ranges[sample_type.identifier]
    if sample_type.identifier in pressure.HALVES and any(ranges[half] for half in pressure.HALVES):
        return sum(bool(wording.pressure_flag(one, ranges)) for one in pressure.readings(person, span))
    return len(targets.outside(info(sample_type), span, target)) if target else 0


def _happenings(person: Person, types: dict[str, SampleType]) -> list[Happening]:
    found = []
    for event in care.event_counts(person, _last(person, EVENT_DAYS).span(person.zone)):
        times = f" ({event.count} in the last {EVENT_DAYS} days)" if event.count > 1 else ""
        day = reverse("admin:day", args=[person.pk, local_date(event.latest * 1000, person.zone)])
        tone = "plain" if event.classification == "sinusRhythm" else "warn"
        found.append(Happening(f"{event.name}, {wording.ago(event.latest * 1000)}{times}", day, tone))
    for sample_type in types.values():
        doses = sample_type.kind == "medicationDose" and care.doses(
            person, _last(person, WEEK).span(person.zone)
        )
        if doses and doses.skipped:
            text = (
                f"{wording.count(doses.skipped, 'dose')} skipped in the last {WEEK} days, {doses.taken} taken"
            )
            return [*found, Happening(text, link_to(sample_type))]
    return found


def _steps(person: Person, sample_type: SampleType) -> Tile:
    days = _last(person, 2)
    steps = {
        day.date: f"{day.value:,.0f}"
        for one in metrics.daily(person, [catalog.STEPS], days)
        for day in one.days
    }
    before = (f"Yesterday: {steps[days.first]}",) if days.first in steps else ()
    return Tile("Steps today", link_to(sample_type), steps.get(days.last, "None yet"), lines=before)


def _sleep(person: Person, sample_type: SampleType) -> Tile:
    days = _last(person, 2)
    nights = sleep.nights(person, days)
    slept = {
        day: hours_and_minutes(night.asleep_minutes) for day, night in sleep.longest_by_date(nights).items()
    }
    slept |= {
        day: f"{hours_and_minutes(minutes)} in bed" for day, minutes in sleep.only_in_bed(nights).items()
    }
    before = (f"The night before: {slept[days.first]}",) if days.first in slept else ()
    return Tile("Sleep last night", link_to(sample_type), slept.get(days.last, "None yet"), lines=before)
