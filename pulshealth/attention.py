"""What needs attention, in words. Home, a person's page, the report and the weekly summary all list it."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from ingest import catalog, display
from ingest.catalog import units
from ingest.instants import from_datetime, local_date
from ingest.merge.rows import grouped
from productapi.queries import (
    events,
    extremes,
    medicine_changes,
    medicines,
    pressure,
    syncing,
    targets,
    trends,
)
from productapi.queries.memory import until_changed
from productapi.queries.ranges import Days
from productapi.text import events as event_words
from productapi.text import trends as trend_words
from productapi.text.doses import change_text, status_text
from pulshealth import wording

DAYS, DOSE_DAYS = 30, 14
QUIET = timedelta(hours=48)
_UNTAKEN = (medicines.NOT_LOGGED, medicines.SKIPPED)
_SEVERITIES = ("", "mild", "moderate", "severe")
# How many of several times are written out.
_TIMES = 3
# More readings than this are given as a share.
_MANY = 20


class Item(NamedTuple):
    # It holds no reading and no medicine's name, so any channel may carry it.
    title: str
    value: str
    when: str
    link: str
    # "bad", "warn", or "trend".
    tone: str = "warn"
    # The type that it is about.
    identifier: str = ""


def happenings(person: Person, days: Days, ranges: targets.Targets, times: int = _TIMES) -> list[Item]:
    """Events, symptoms and readings, the graver first."""
    found, symptoms = _events_and_symptoms(person, days)
    past, shares = extremes.within(person, days, ranges)
    items = [
        *_events(person, found, times),
        *_symptoms(person, symptoms, times),
        *(_reading(person, one, shares.get(one.type_info.identifier)) for one in past),
    ]
    return sorted(items, key=lambda item: item.tone != "bad")


def doses(person: Person, days: Days) -> list[Item]:
    """Lists the medicines that stopped or lost a daily dose, and those with doses not taken in these days."""
    items = []
    link = reverse("admin:medicines", args=[person.pk])
    for course in medicines.around(person, days):
        if course.has_stopped and course.is_current:
            since = f"Since {display.day(date.fromordinal(course.days[-1]))}, though the phone has synced"
            items.append(Item("No entries of a regular medicine", str(course), since, link))
        if fewer := medicine_changes.fewer_doses_lately(course):
            when = change_text(fewer, display.day(fewer.date))
            items.append(Item("Fewer doses a day of a regular medicine", str(course), when, link))
        if untaken := _untaken_doses(course, days, link):
            items.append(untaken)
    return items


def _untaken_doses(course: medicines.Course, days: Days, link: str) -> Item | None:
    counts = medicines.counted(course.within(days.span(course.zone)))
    parts = []
    for status in _UNTAKEN:
        if counts[status]:
            parts.append(f"{wording.count(counts[status], 'dose')} {status_text(status)}")
    if days_without_entry := course.days_without_entry_in(days):
        parts.append(f"{wording.count(days_without_entry, 'day')} without an entry")
    if not parts:
        return None
    when = f"Since {display.day(days.first)}, beside {counts[medicines.TAKEN]:,} taken on schedule"
    if last_taken := medicine_changes.not_taken_since(course, days):
        when += f". Last taken {display.day(last_taken)}"
    return Item(", ".join(parts), str(course), when, link)


def of_trend(person: Person, detailed: trends.DetailedTrend) -> Item:
    trend = detailed.trend
    when = trend_words.when(trend, display.day(trend.since))
    return Item(
        trend_words.heading(trend),
        trend_words.levels(trend, display.chosen_units()),
        f"{when[0].upper()}{when[1:]}. {trend_words.remarks(trend)}".strip(),
        f"{reverse('admin:type', args=[person.pk, detailed.type_info.id])}?period=year",
        "trend",
        trend.identifier,
    )


def silence(person: Person) -> list[Item]:
    """Without new data, that nothing was found would be false comfort."""
    last_phone_sync = syncing.last_phone_sync(person)
    last = last_phone_sync or person.last_sync
    if not last or timezone.now() - last < QUIET:
        return []
    ago, link = wording.ago(from_datetime(last)), reverse("admin:person", args=[person.pk])
    if last_phone_sync:
        return [Item("No new data from the phone", "", f"It last synced {ago}", link)]
    return [Item("No new data", "", f"The last arrived {ago}", link)]


@until_changed
def _events_and_symptoms(person: Person, days: Days) -> tuple[list[events.Event], list[events.Symptom]]:
    return events.between(person, days.span(person.zone)), events.symptoms(person, days.span(person.zone))


def _events(person: Person, found: list[events.Event], listed: int) -> Iterator[Item]:
    notable = (one for one in reversed(found) if one.classification != "sinusRhythm")
    by_name = grouped(notable, event_words.of)
    for name, own in sorted(by_name.items(), key=lambda pair: pair[1][0].type != catalog.FALLS):
        newest, times = own[0], sum(one.times for one in own)
        is_grave = newest.type in (catalog.FALLS, catalog.IRREGULAR_RHYTHM)
        yield Item(
            name if times == 1 else f"{times} falls" if name == "Fall" else f"{name}, {times} times",
            "",
            _times(person, [(one.start_us, one.until_us) for one in own], listed),
            _day(person, newest.start_us),
            "bad" if is_grave or newest.classification == "atrialFibrillation" else "warn",
            newest.type,
        )


def _symptoms(person: Person, found: list[events.Symptom], listed: int) -> Iterator[Item]:
    for identifier, own in grouped(reversed(found), lambda one: one.type).items():
        entry = catalog.entries()[identifier]
        worst = max(
            own, key=lambda one: _SEVERITIES.index(one.severity) if one.severity in _SEVERITIES else 0
        )
        is_mixed = worst.severity and len({one.severity for one in own}) > 1
        yield Item(
            entry.name if len(own) == 1 else f"{entry.name}, {len(own)} times",
            f"up to {worst.severity}" if is_mixed else worst.severity,
            _times(person, [(one.start_us, 0) for one in own], listed),
            _day(person, own[0].start_us),
            "bad" if worst.label in entry.alert_labels else "warn",
            identifier,
        )


def _reading(person: Person, found: extremes.Extreme, shares: targets.Shares | None) -> Item:
    info, is_above = found.type_info, found.side == "above"
    name = "Blood Pressure" if info.identifier in pressure.HALVES else catalog.display_name(info.identifier)
    value = display.scale(info.identifier, info.unit).text(found.worst.value)
    when = _when(person, *found.worst_time)
    if shares and not found.is_marked and found.readings > _MANY:
        share = wording.percent(getattr(shares, found.side) / sum(shares))
        if targets.is_by_time(info.identifier):
            when += f". Of the time with readings, {share} was {found.side} range"
        else:
            when += f". Of all readings, {share} were {found.side} range"
    elif found.readings > 1:
        when += f". The {'highest' if is_above else 'lowest'} of {found.readings:,} such readings"
        when += f", the last {_when(person, *found.latest_time)}" * (found.latest_time != found.worst_time)
    return Item(
        f"{name} {'high' if is_above else 'low'}" if found.is_marked else f"{name} {found.side} range",
        f"{units.pair(found.pair.systolic, found.pair.diastolic)} mmHg" if found.pair else value,
        when,
        _day(person, found.worst.start_us),
        "bad" if found.is_marked else "warn",
        info.identifier,
    )


def _times(person: Person, newest_first: list[tuple[int, int]], listed: int) -> str:
    said = "; ".join(_when(person, *time) for time in newest_first[:listed])
    return said + "; and earlier" * (len(newest_first) > listed)


def _when(person: Person, start: int, until: int) -> str:
    is_this_year = timezone.now().year == local_date(start, person.zone).year
    return display.period(start, until, person.zone, "{day}, {time}" if is_this_year else "{date}, {time}")


def _day(person: Person, instant: int) -> str:
    return reverse("admin:day", args=[person.pk, local_date(instant, person.zone)])
