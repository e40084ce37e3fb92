"""A person's latest values, as the tiles of Home and of their page."""

from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.translation import gettext, ngettext, pgettext

from accounts.models import Person, Pin
from ingest import catalog, display, numbers
from ingest.catalog import units
from ingest.instants import HOUR
from ingest.models import SampleType
from productapi import findings
from productapi.analysis.series import Series
from productapi.analysis.trends import is_too_short
from productapi.queries import buckets, care, cycles, metrics, pressure, rings, sleep, targets, trends
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days, Span, last_days, now, today
from productapi.queries.types import info
from productapi.text.monitor_limits import beyond
from pulshealth import wording
from pulshealth.console.charts import by_type, headlines, kinds, sketches
from pulshealth.console.health import marks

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
        self.days = last_days(person, findings.DAYS)
        shown = leading(types, login_id, TILES)
        self.latest, self.pressure = _latest(person, tuple(one.identifier for one in shown), now() // HOUR)
        self.tiles = [tile for tile in map(self._tile, shown) if tile.value]

    @property
    def is_too_early_for_trends(self) -> bool:
        if self.year.trends:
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
            gettext("Sleep") if identifier == catalog.SLEEP else by_type.title(sample_type),
            link_to(sample_type),
            *self._value(sample_type, series),
            trend=_since(detailed.trend) if detailed else "",
            shares=self._shares_text(sample_type),
            sparkline=sketches.sparkline(series.between(first, last), first, last, past),
        )

    def _shares_text(self, sample_type: SampleType) -> str:
        target = self.ranges[sample_type.identifier]
        if not target:
            return ""
        shares = targets.shares(self.person, info(sample_type), self.days.span(self.person.zone), target)
        return wording.outside_shares(shares, sample_type.identifier)

    def _value(self, sample_type: SampleType, series: Series) -> tuple[str, str, str]:
        """The value, its age and its flag. Without a value, the tile is left out."""
        identifier, kind = sample_type.identifier, kinds.chart_kind(sample_type)
        if kind == "pressure" and (both := self.pressure):
            flag = marks.text(findings.mark_of_pressure(both.systolic, both.diastolic, self.ranges))
            return f"{units.pair(both.systolic, both.diastolic)} mmHg", wording.ago(both.time * 1000), flag
        if kind in ("range", "") and (latest := self.latest.get(identifier)):
            value = beyond(display.scale(identifier, latest.unit).text(latest.value), latest.out_of_range)
            flag = marks.text(findings.mark_of(identifier, latest.value, self.ranges))
            return value, wording.ago(latest.timestamp * 1000), flag
        if kind == "cycles" and (last := cycles.within(self.person, self.days).last_period):
            return display.day(last.first), gettext("start of the last period"), ""
        if kind == "sleep":
            return *_last_night(self.person, series), ""
        if kind == "daily":
            return *_last_total(self.person, sample_type, series), ""
        week = headlines.of(self.person, sample_type, last_days(self.person, 7))
        return week.text if week else pgettext("no entries", "None"), gettext("last 7 days"), ""


def leading(types: list[SampleType], login_id: Any, usual: tuple[str, ...]) -> list[SampleType]:
    """The types to show first: those that the login has pinned, then the `usual` ones."""
    if not types:
        return []
    pins = Pin.objects.filter(login=login_id, person=types[0].person_id).values_list("type_id", flat=True)
    ordered = [one for pk in pins for one in types if one.pk == pk]
    ordered += [one for identifier in usual for one in types if one.identifier == identifier]
    # The two halves of blood pressure show once.
    shown: dict[str, SampleType] = {}
    for sample_type in ordered:
        key = catalog.SYSTOLIC if sample_type.identifier in pressure.HALVES else sample_type.identifier
        shown.setdefault(key, sample_type)
    return list(shown.values())


def ring_drawings(day: rings.ActivityDay) -> list[dict[str, Any]]:
    drawings = []
    for index, (name, colour, value, goal, unit) in enumerate(by_type.goals(day)):
        scale = display.scale("", unit)
        amounts = " / ".join(
            numbers.written(scale.shown(amount), ",.0f")
            for amount in ([value or 0, goal] if goal else [value or 0])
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


def _since(trend: trends.Trend) -> str:
    values = {"date": display.day(trend.since, "{day}")}
    if trend.direction == "up":
        return gettext("↗ Up since %(date)s") % values
    return gettext("↘ Down since %(date)s") % values


def _last_total(person: Person, sample_type: SampleType, series: Series) -> tuple[str, str]:
    scale, whole = kinds.scale_of(sample_type), Days(today(person), today(person))
    if so_far := buckets.overall(person, info(sample_type), whole):
        return scale.text(so_far.value), gettext("so far today")
    if not series.days:
        return "", ""
    return scale.text(series.values[-1]), _days_ago(person, series.days[-1])


def _last_night(person: Person, series: Series) -> tuple[str, str]:
    night = today(person).toordinal()
    if series.days[-1:] != [night]:
        for minutes in sleep.only_in_bed(sleep.nights(person, last_days(person, 1))).values():
            in_bed = gettext("%(length)s in bed") % {"length": units.hours_and_minutes(minutes)}
            return in_bed, gettext("last night")
    if not series.days:
        return "", ""
    asleep = units.hours_and_minutes(series.values[-1])
    nights = night - series.days[-1] + 1
    if nights == 1:
        return asleep, gettext("last night")
    return asleep, ngettext("%(count)d night ago", "%(count)d nights ago", nights) % {"count": nights}


def _days_ago(person: Person, day: int) -> str:
    age = today(person).toordinal() - day
    if age == 1:
        return gettext("yesterday")
    return ngettext("%(count)d day ago", "%(count)d days ago", age) % {"count": age}
