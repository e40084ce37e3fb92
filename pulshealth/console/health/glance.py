"""How a person is, at a glance: what Home and the top of their page show."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.urls import reverse

from accounts.models import Person, Pin
from ingest import catalog, display
from ingest.catalog import units
from ingest.instants import HOUR
from ingest.models import SampleType
from productapi.analysis.series import Series
from productapi.analysis.trends import is_too_short
from productapi.queries import buckets, care, extremes, metrics, pressure, rings, sleep, targets, trends
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, Span, last_days, now, today
from productapi.queries.types import info
from pulshealth import attention, wording
from pulshealth.console.charts import by_type, headlines, sketches
from pulshealth.console.charts.periods import Period

VITALS = (catalog.SYSTOLIC, *care.VITALS, catalog.HEART_RATE, catalog.RESTING_HEART_RATE, catalog.WEIGHT)
TILES = (*VITALS, catalog.WALKING_SPEED, catalog.STEPS, catalog.SLEEP)
SPARKLINE_DAYS = 60


class Tile(NamedTuple):
    name: str
    link: str
    value: str
    age: str = ""
    # Whether the value is out of range.
    flag: str = ""
    trend: str = ""
    shares: str = ""
    sparkline: dict[str, Any] | None = None


class Glance:
    def __init__(self, person: Person, types: list[SampleType], login_id: Any) -> None:
        self.person, self.ranges, self.year = person, targets.of(person), trends.year(person)
        self.days = last_days(person, attention.DAYS)
        self.happenings = [
            *attention.happenings(person, self.days, self.ranges),
            *attention.doses(person, last_days(person, attention.DOSE_DAYS)),
            *attention.silence(person),
        ]
        self.trends = [attention.of_trend(person, detailed) for detailed in self.year.trends]
        shown = leading(types, login_id, TILES)
        self.latest, self.pressure = _latest(person, tuple(one.identifier for one in shown), now() // HOUR)
        self.shares = extremes.within(person, self.days, self.ranges).shares
        self.tiles = list(map(self._tile, shown))

    @property
    def urgency(self) -> tuple[bool, ...]:
        return any(one.tone == "bad" for one in self.happenings), bool(self.happenings), bool(self.trends)

    @property
    def is_too_early_for_trends(self) -> bool:
        if self.trends:
            return False
        begun = [series for series in self.year.series.values() if series.days]
        return bool(begun) and all(is_too_short(series, self.days.last.toordinal()) for series in begun)

    def _tile(self, sample_type: SampleType) -> Tile:
        identifier, last = sample_type.identifier, self.days.last.toordinal()
        series = self.year.series.get(identifier, Series([], []))
        detailed = next((one for one in self.year.trends if one.trend.identifier == identifier), None)
        past = series.between(0, detailed.change.before.last if detailed else last)
        first = last - SPARKLINE_DAYS + 1
        return Tile(
            "Sleep" if identifier == catalog.SLEEP else by_type.title(sample_type),
            link_to(sample_type),
            *self._value(sample_type, series),
            trend=_since(detailed.trend) if detailed else "",
            shares=wording.outside_shares(self.shares[identifier], identifier)
            if identifier in self.shares
            else "",
            sparkline=sketches.sparkline(series.between(first, last), first, last, past),
        )

    def _value(self, sample_type: SampleType, series: Series) -> tuple[str, str, str]:
        """The value, its age and its flag."""
        identifier, kind = sample_type.identifier, headlines.chart_kind(sample_type)
        if kind == "pressure" and (both := self.pressure):
            flag = wording.pressure_flag(both, self.ranges) or _mark(
                zip(pressure.HALVES, (both.systolic, both.diastolic), strict=True)
            )
            return f"{units.pair(both.systolic, both.diastolic)} mmHg", wording.ago(both.time * 1000), flag
        if kind in ("range", "") and (one := self.latest.get(identifier)):
            flag = wording.flagged("", self.ranges[identifier].side(one.value)) or _mark(
                [(identifier, one.value)]
            )
            return (
                display.scale(identifier, one.unit).text(one.value),
                wording.ago(one.timestamp * 1000),
                flag,
            )
        if kind == "sleep":
            return *_last_night(self.person, series), ""
        if kind == "daily":
            return *_last_total(self.person, sample_type, series), ""
        week, _ = headlines.compared(self.person, sample_type, Period("", last_days(self.person, 7)))
        return week.text if week else "None", "last 7 days", ""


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


@until_changed
def _latest(
    person: Person, identifiers: tuple[str, ...], hour: int
) -> tuple[dict[str, metrics.LatestMetric], pressure.BloodPressure | None]:
    latest = {one.identifier: one for one in metrics.latest(person, identifiers)}
    return latest, next(pressure.newest_first(person, Span(end=(hour + 2) * HOUR)), None)


def _mark(readings: Iterable[tuple[str, float | None]]) -> str:
    sides = {targets.within(catalog.entry_of(name).marked).side(value) for name, value in readings}
    return "▲ high" if "above" in sides else "▼ low" if "below" in sides else ""


def _since(trend: trends.Trend) -> str:
    return f"{'↗ Up' if trend.direction == 'up' else '↘ Down'} since {display.day(trend.since, '{day}')}"


def _last_total(person: Person, sample_type: SampleType, series: Series) -> tuple[str, str]:
    scale, whole = headlines.scale_of(sample_type), Days(today(person), today(person))
    if so_far := buckets.overall(person, info(sample_type), whole):
        return scale.text(so_far.value), "so far today"
    return (
        (scale.text(series.values[-1]), _days_ago(person, series.days[-1])) if series.days else ("None", "")
    )


def _last_night(person: Person, series: Series) -> tuple[str, str]:
    night = today(person).toordinal()
    if series.days[-1:] != [night]:
        for minutes in sleep.only_in_bed(sleep.nights(person, last_days(person, 1))).values():
            return f"{units.hours_and_minutes(minutes)} in bed", "last night"
    if not series.days:
        return "None", "last night"
    age = "last night" if series.days[-1] == night else f"{night - series.days[-1] + 1} nights ago"
    return units.hours_and_minutes(series.values[-1]), age


def _days_ago(person: Person, day: int) -> str:
    age = today(person).toordinal() - day
    return "yesterday" if age == 1 else f"{age} days ago"
