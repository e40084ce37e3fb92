"""The report's summary. Each list is cut to fit page one, and its rest follows at the end."""

from collections.abc import Iterator
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple

from ingest import catalog, display, fhir
from ingest.catalog import units
from ingest.models import SampleType
from productapi.queries import (
    buckets,
    care,
    history,
    medicine_changes,
    medicines,
    pressure,
    records,
    samples,
    targets,
    types,
)
from productapi.queries.ranges import Days
from productapi.text import doses as dose_words
from productapi.text import trends as words
from pulshealth import attention, wording
from pulshealth.console.charts import by_type, headlines, sketches
from pulshealth.console.charts.periods import Period
from pulshealth.console.health import glance, labs
from pulshealth.console.health import medicines as medicine_page
from pulshealth.console.health.report.form import NOTES, RECORDS, Choice, section_of

TIMES_LISTED = 8
AMOUNT_CHANGES_LISTED = 3
MAIN_VITALS = 9
MAX_REST = 100
_PAST = ("resolved", "inactive", "remission")


class Line(NamedTuple):
    section: str
    title: str
    text: str
    is_marked: bool = False


class Block(NamedTuple):
    title: str
    lines: list[Line]
    # How many fit on page one.
    room: int
    # Said if there are none. Without it, the block is left out.
    empty: str = ""

    @property
    def first(self) -> list[Line]:
        return self.lines[: self.room]

    @property
    def rest(self) -> list[Line]:
        return self.lines[self.room : self.room + MAX_REST]

    @property
    def unlisted(self) -> int:
        return len(self.lines[self.room + MAX_REST :])


def blocks(choice: Choice) -> dict[str, Block]:
    person, days = choice.person, choice.days
    happened = attention.happenings(person, days, targets.of(person), TIMES_LISTED)
    changed = (attention.of_trend(person, detailed) for detailed in choice.trends)
    found = {
        "events": Block(
            "Events and extreme readings",
            _lines(choice, happened),
            10,
            "None in the sections of this report.",
        ),
        "trends": Block(
            "What changed",
            _lines(choice, changed),
            5,
            "No lasting change was found. Finding one takes eight weeks of readings.",
        ),
        "medicines": Block("Medicines", list(_medicines(choice)) if catalog.DOSES in choice.types else [], 7),
        "notes": Block("The family's notes", _notes(choice) if NOTES in choice.sections else [], 0),
    }
    if RECORDS in choice.sections:
        newest = (own[0] for own in records.lab_tests(person, Days(date.min, days.last)))
        # Of one day's results, the critical ones come first, and then the other flagged ones.
        ordered = sorted(newest, key=lambda one: (one.date, one.is_critical, bool(one.flag)), reverse=True)
        found["labs"] = Block("Latest lab results", list(map(_lab, ordered)), 6)
        found["conditions"] = Block("Conditions", _listed(choice, fhir.CONDITION), 4)
        found["allergies"] = Block("Allergies", _listed(choice, fhir.ALLERGY), 4)
    return found


def measurements(choice: Choice) -> list[dict[str, Any]]:
    """A row for each included type that has no block of its own, the main vitals first."""
    places = {identifier: n for n, identifier in enumerate(glance.TILES)}
    ordered = sorted(
        choice.types.values(), key=lambda one: (places.get(one.identifier, len(places)), str(one))
    )
    has_systolic = catalog.SYSTOLIC in choice.types
    return [
        row
        for one in ordered
        if section_of(one.identifier) not in ("symptoms", "events", "ecgs", "doses")
        and not (one.identifier == catalog.DIASTOLIC and has_systolic)
        and (row := _measurement(choice, one))
    ]


def _lines(choice: Choice, items: Any) -> list[Line]:
    return [
        Line(
            section_of(item.identifier),
            item.title + (f"{'' if item.tone == 'trend' else ':'} {item.value}" if item.value else ""),
            item.when,
            item.tone == "bad",
        )
        for item in items
        if choice.includes(item.identifier)
    ]


def _medicines(choice: Choice) -> Iterator[Line]:
    """Yields a line for each medicine that had a dose, or was due, in the report's days."""
    days = choice.days
    for course in medicines.around(choice.person, days):
        doses = course.within(days.span(course.zone))
        days_without_entry = course.days_without_entry_in(days)
        if not doses and not days_without_entry:
            continue
        sentences = [medicine_page.counts_text(course, days, days_without_entry).capitalize()]
        for change in medicine_changes.within(course, days):
            # The amounts below say it.
            if change.change != "fewerDoses":
                sentences.append(dose_words.change_text(change, display.day(change.date)))
        if course.has_stopped and course.days[-1] < days.last.toordinal():
            sentences.append(f"No entry since {display.day(date.fromordinal(course.days[-1]))}")

        amounts = medicine_changes.daily_amounts(course, days.last)
        for (_, before), (day, after) in list(pairwise(amounts))[-AMOUNT_CHANGES_LISTED:]:
            if day >= days.first:
                sentences.append(
                    f"Changed from {_amounts(before)} to {_amounts(after)} on {display.day(day)}"
                )

        title = [str(course)]
        if amounts:
            title.append(_amounts(amounts[-1][1]))
        elif doses:
            title.append(medicine_page.amount(doses[-1]))
        schedule = medicine_changes.schedule_on(course, min(days.last.toordinal(), course.days[-1]))
        if schedule and (schedule.every_days > 1 or schedule.weekdays):
            title.append(dose_words.schedule_text(schedule))
        yield Line("doses", ", ".join(filter(None, title)), ". ".join(sentences) + ".")


def _amounts(doses: list[medicines.Dose]) -> str:
    """Says the amounts of one day's doses."""
    texts = [medicine_page.amount(dose) or "1 dose" for dose in doses]
    if len(set(texts)) > 1:
        return " + ".join(texts)
    if len(texts) > 1:
        return f"{texts[0]}, {len(texts)} times a day"
    return texts[0]


def _notes(choice: Choice) -> list[Line]:
    rows = records.note_rows(choice.person, choice.days)
    return [Line(NOTES, wording.days(row.first, row.last), row.text) for row in rows]


def _lab(one: records.Listed) -> Line:
    said = [
        f"range {one.entry.range}" * bool(one.entry.range),
        one.range_note,
        wording.written_date(one.date),
        one.entry.status,
    ]
    return Line(
        RECORDS, f"{one.entry.name}: {labs.flagged(one)}", ", ".join(filter(None, said)), bool(one.flag)
    )


def _listed(choice: Choice, kind: str) -> list[Line]:
    """Those that are over come last."""
    found = sorted(records.listed(choice.person, kind), key=lambda one: one.entry.status.startswith(_PAST))
    return [
        Line(
            RECORDS, one.entry.name, ", ".join(filter(None, [one.entry.text, one.entry.status, one.date[:4]]))
        )
        for one in found
    ]


def _measurement(choice: Choice, sample_type: SampleType) -> dict[str, Any] | None:
    person, days, info = choice.person, choice.days, types.info(sample_type)
    cells = _pressure(choice) if info.identifier in pressure.HALVES else _figures(choice, sample_type)
    if not cells:
        return None
    series = history.finished_series(person, info, days)
    return {
        "section": section_of(info.identifier),
        "name": "Time asleep" if info.daily == "sleep" else by_type.title(sample_type),
        "cells": cells,
        "sparkline": sketches.sparkline(series, days.first.toordinal(), days.last.toordinal()),
    }


def _pressure(choice: Choice) -> list[str]:
    span = choice.days.span(choice.person.zone)
    if not (found := care.blood_pressure(choice.person, span)):
        return []
    mean = pressure.mean(pressure.readings(choice.person, span))
    pairs = (
        units.pair(one.systolic, one.diastolic) for one in (mean, found.lowest, found.highest, found.latest)
    )
    return [f"{next(pairs)} mmHg", *pairs, wording.count(found.readings, "reading")]


def _figures(choice: Choice, sample_type: SampleType) -> list[str]:
    """The mean, lowest, highest and latest, and what they are of."""
    person, info, kind = choice.person, types.info(sample_type), headlines.chart_kind(sample_type)
    days = headlines.finished(person, choice.days) if kind == "daily" else choice.days

    def text(value: float | None) -> str:
        return (
            "–"
            if value is None
            else words.level(info.identifier, buckets.unit_of(info), value, display.chosen_units())
        )

    whole = buckets.overall(person, info, days) if kind in ("daily", "range", "sleep") else None
    if not whole:
        headline, _ = headlines.compared(person, sample_type, Period("report", choice.days))
        return [headline.text if headline else "Recorded", "", "", "", ""]
    mean, count = (whole.value / whole.days if kind == "daily" else whole.value), whole.days
    newest = (
        samples.readings(info.id, days.span(person.zone)).order_by("-start_us") if kind == "range" else ()
    )
    latest = [row.value for row in newest[:1]] or history.series(person, info, days).values[-1:] or [None]
    of = wording.count(count, "night" if kind == "sleep" else "whole day" if kind == "daily" else "day")
    return [text(mean) + " a day" * (kind == "daily"), text(whole.min), text(whole.max), text(latest[0]), of]
