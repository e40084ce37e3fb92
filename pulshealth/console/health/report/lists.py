"""The report's lists of medicines and records, and its table of measurements."""

from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

from django.utils.text import capfirst
from django.utils.translation import gettext, ngettext

from ingest import catalog, display, fhir, numbers
from ingest.batch import Plan
from ingest.care.entries import Dose
from ingest.catalog import units
from ingest.models import SampleType
from ingest.spelling import plain_letters
from productapi.queries import (
    buckets,
    care,
    history,
    medicine_changes,
    medicines,
    monitor_limits,
    moods,
    pillbox,
    pressure,
    records,
    samples,
    types,
)
from productapi.queries.course import Course
from productapi.queries.ranges import Days
from productapi.text import doses as dose_words
from productapi.text import moods as mood_words
from productapi.text import trends as words
from productapi.text.monitor_limits import beyond
from productapi.text.pillbox import plan_text
from pulshealth import wording
from pulshealth.console.charts import by_type, headlines, kinds, periods, sketches
from pulshealth.console.health import glance, lab_text
from pulshealth.console.health import medicines as medicine_page
from pulshealth.console.health.report.form import RECORDS, Choice, section_of

AMOUNT_CHANGES_LISTED = 3
MAX_LINES = 100
_PAST = ("resolved", "inactive", "remission")


class Line(NamedTuple):
    section: str
    title: str
    text: str
    is_marked: bool = False


class Block(NamedTuple):
    title: str
    lines: list[Line]
    # How many more there are.
    unlisted: int


def blocks(choice: Choice) -> dict[str, Block]:
    by_name = {}
    if catalog.DOSES in choice.types:
        by_name["medicines"] = _block(gettext("Medicines"), _medicines(choice))
    if RECORDS in choice.sections:
        by_name["labs"] = _labs(choice)
        by_name["conditions"] = _block(gettext("Conditions"), _listed(choice, fhir.CONDITION))
        by_name["allergies"] = _block(gettext("Allergies"), _listed(choice, fhir.ALLERGY))
    return by_name


def _block(title: str, lines: list[Line]) -> Block:
    return Block(title, lines[:MAX_LINES], len(lines[MAX_LINES:]))


def _labs(choice: Choice) -> Block:
    """Each test's newest result, the newest first."""
    tests = records.lab_tests(choice.person, Days(date.min, choice.days.last))
    newest = [results[0] for results in tests]
    # Of one day's results, the critical ones come first, and then the other flagged ones.
    newest.sort(key=lambda result: (result.date, result.is_critical, bool(result.flag)), reverse=True)
    return _block(gettext("Latest lab results"), [_lab(result) for result in newest])


def measurements(choice: Choice) -> list[dict[str, Any]]:
    """A row for each included type that has no block of its own, the main vitals first."""
    places = {identifier: n for n, identifier in enumerate(glance.TILES)}
    ordered = sorted(choice.types.values(), key=lambda one: plain_letters(display.type_name(one.identifier)))
    ordered.sort(key=lambda one: places.get(one.identifier, len(places)))
    has_systolic = catalog.SYSTOLIC in choice.types
    return [
        row
        for one in ordered
        if section_of(one.identifier) not in ("symptoms", "events", "ecgs", "doses", catalog.FLOW)
        and not (one.identifier == catalog.DIASTOLIC and has_systolic)
        and (row := _measurement(choice, one))
    ]


def _medicines(choice: Choice) -> list[Line]:
    """Returns a line for each medicine that had a dose, was due, or was on the list in the report's days."""
    person, days = choice.person, choice.days
    listed = pillbox.listed_in(person, days)
    lines = []
    for course in medicines.around(person, days):
        if course.within(days.span(course.zone)) or course.days_without_entry_in(days):
            plan = listed.pop(course.key, None)
            title = _plan_title(plan) if plan else _course_title(course, days)
            lines.append(Line("doses", title, _course_text(course, days)))
    for plan in listed.values():
        sentences = [gettext("No dose logged in these dates.")]
        if ended_on := pillbox.ended_on(person, plan, days.last):
            sentences.append(gettext("Course ended %(day)s.") % {"day": display.day(ended_on)})
        lines.append(Line("doses", _plan_title(plan), " ".join(sentences)))
    return sorted(lines, key=lambda line: plain_letters(line.title))


def _plan_title(plan: Plan) -> str:
    return f"{plan.name} {plan.strength}".strip() + ", " + plan_text(plan).removesuffix(".")


def _course_title(course: Course, days: Days) -> str:
    """Names a medicine with the amount and schedule that its entries show."""
    title = [dose_words.medicine_name(str(course))]
    if amounts := medicine_changes.daily_amounts(course, days.last):
        title.append(_amounts(amounts[-1][1]))
    elif doses := course.within(days.span(course.zone)):
        title.append(medicine_page.amount(doses[-1]))
    schedule = medicine_changes.schedule_on(course, min(days.last.toordinal(), course.days[-1]))
    if schedule and (schedule.every_days > 1 or schedule.weekdays):
        title.append(dose_words.schedule_text(schedule))
    return ", ".join(filter(None, title))


def _course_text(course: Course, days: Days) -> str:
    sentences = [capfirst(medicine_page.counts_text(course, days, course.days_without_entry_in(days)))]
    for change in medicine_changes.within(course, days):
        # The amounts below say it.
        if change.change != "fewerDoses":
            sentences.append(dose_words.change_text(change, display.day(change.date)))

    amounts = medicine_changes.daily_amounts(course, days.last)
    for (_, before), (day, after) in list(pairwise(amounts))[-AMOUNT_CHANGES_LISTED:]:
        if day >= days.first:
            values = {"before": _amounts(before), "after": _amounts(after), "date": display.day(day)}
            sentences.append(gettext("Changed from %(before)s to %(after)s on %(date)s") % values)
    return ". ".join(sentences) + "."


def _amounts(doses: list[Dose]) -> str:
    """Says the amounts of one day's doses."""
    texts = [medicine_page.amount(dose) or gettext("1 dose") for dose in doses]
    if len(set(texts)) > 1:
        return " + ".join(texts)
    if len(texts) > 1:
        text = ngettext("%(amount)s, %(count)d time a day", "%(amount)s, %(count)d times a day", len(texts))
        return text % {"amount": texts[0], "count": len(texts)}
    return texts[0]


def _lab(result: records.Listed) -> Line:
    details = []
    if result.entry.range:
        details.append(gettext("range %(range)s") % {"range": lab_text.shown(result.entry.range)})
    details += [lab_text.range_note(result), wording.written_date(result.date), lab_text.status(result.entry)]
    title = f"{lab_text.name(result.entry)}: {lab_text.result(result)} {lab_text.flag(result.entry)}".strip()
    return Line(RECORDS, title, ", ".join(filter(None, details)), bool(result.flag))


def _listed(choice: Choice, kind: str) -> list[Line]:
    """Those that are over come last."""
    found = sorted(records.listed(choice.person, kind), key=lambda one: one.entry.status.startswith(_PAST))
    lines = []
    for listed in found:
        details = [listed.entry.text, lab_text.status(listed.entry), listed.date[:4]]
        lines.append(Line(RECORDS, lab_text.name(listed.entry), ", ".join(filter(None, details))))
    return lines


def _measurement(choice: Choice, sample_type: SampleType) -> dict[str, Any] | None:
    person, days, info = choice.person, choice.days, types.info(sample_type)
    if info.identifier in pressure.HALVES:
        cells = _pressure(choice)
    elif info.identifier == catalog.MOODS:
        cells = _mood(choice)
    elif info.identifier == catalog.HEIGHT:
        cells = _figures(choice, sample_type) or _earlier_height(choice, info)
    else:
        cells = _figures(choice, sample_type)
    if not cells:
        return None
    series = history.finished_series(person, info, days)
    return {
        "section": section_of(info.identifier),
        "name": gettext("Time asleep") if info.daily == "sleep" else by_type.title(sample_type),
        "cells": cells,
        "sparkline": sketches.sparkline(series, days.first.toordinal(), days.last.toordinal()),
    }


def _pressure(choice: Choice) -> list[str]:
    span = choice.days.span(choice.person.zone)
    if not (found := care.pressure_summary(choice.person, span, choice.pressures)):
        return []
    mean = pressure.mean(choice.pressures)
    pairs = (
        units.pair(one.systolic, one.diastolic) for one in (mean, found.lowest, found.highest, found.latest)
    )
    return [f"{next(pairs)} mmHg", *pairs, readings_text(found.readings)]


def _mood(choice: Choice) -> list[str]:
    mood = moods.within(choice.person, choice.days)
    if not mood:
        return []
    valences = mood.mean_valence, mood.min_valence, mood.max_valence, mood.latest_valence
    counted = ngettext("%(count)s day", "%(count)s days", mood.days) % {"count": numbers.written(mood.days)}
    return [*map(mood_words.feeling, valences), counted]


def _earlier_height(choice: Choice, info: types.TypeInfo) -> list[str]:
    """Returns the last height from before the report's days, with its date."""
    earlier = history.series(choice.person, info, Days(date.min, choice.days.last))
    if not earlier.days:
        return []
    height = words.level(info.identifier, buckets.unit_of(info), earlier.values[-1], display.chosen_units())
    return ["", "", "", height, display.day(date.fromordinal(earlier.days[-1]))]


def readings_text(count: int) -> str:
    return ngettext("%(count)s reading", "%(count)s readings", count) % {"count": numbers.written(count)}


def _figures(choice: Choice, sample_type: SampleType) -> list[str]:
    """Returns the mean, lowest, highest and latest, and what they are of. Nothing, if there is no data."""
    person, info, kind = choice.person, types.info(sample_type), kinds.chart_kind(sample_type)
    days = choice.days
    if kind == "daily":
        days = periods.finished(person, days)

    def text(value: float | None) -> str:
        if value is None:
            return "–"
        return words.level(info.identifier, buckets.unit_of(info), value, display.chosen_units())

    whole = None
    if kind in ("daily", "range", "sleep"):
        whole = buckets.overall(person, info, days)
    if not whole:
        return _single_figure(choice, sample_type)

    at_limit = monitor_limits.within(person, info, days.span(person.zone))
    latest_id, latest = 0, None
    if kind == "range":
        newest_first = samples.readings(info.id, days.span(person.zone)).order_by("-start_us")
        latest_id, latest = newest_first.values_list("pk", "value").first() or (0, None)
    if latest is None and (daily_values := history.series(person, info, days).values):
        latest = daily_values[-1]

    mean = text(whole.value)
    if kind == "daily":
        mean = gettext("%(amount)s a day") % {"amount": text(whole.value / whole.days)}
        counted = ngettext("%(count)s whole day", "%(count)s whole days", whole.days)
    elif kind == "sleep":
        counted = ngettext("%(count)s night", "%(count)s nights", whole.days)
    else:
        counted = ngettext("%(count)s day", "%(count)s days", whole.days)
    return [
        mean,
        beyond(text(whole.min), whole.min_out_of_range),
        beyond(text(whole.max), whole.max_out_of_range),
        beyond(text(latest), at_limit.of_sample(latest_id)),
        counted % {"count": numbers.written(whole.days)},
    ]


def _single_figure(choice: Choice, sample_type: SampleType) -> list[str]:
    """Returns the cells of a type that has no mean in these days."""
    headline = headlines.of(choice.person, sample_type, choice.days)
    if headline:
        return [headline.text, "", "", "", ""]
    (entries,) = samples.counts_between(sample_type, choice.days.span(choice.person.zone))
    if not entries:
        return []
    counted = ngettext("%(count)s entry", "%(count)s entries", entries) % {"count": numbers.written(entries)}
    return ["", "", "", "", counted]
