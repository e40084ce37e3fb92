"""Tables for people to open in a spreadsheet: local dates and times, and the login's language and units."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from datetime import time
from functools import cache, partial
from itertools import chain
from typing import Any

from django.conf import settings
from django.utils import translation
from django.utils.dateformat import format as formatted

from accounts import preferences
from accounts.models import Person
from ingest import catalog, display, numbers
from ingest.catalog import units
from ingest.files.tables import headers
from ingest.files.tables.headers import with_unit
from ingest.instants import to_datetime
from productapi.formats.tables import Rows, as_csv
from productapi.queries import journal, metrics, pressure, rings, samples, sleep, types, workouts
from productapi.queries.ranges import Days
from productapi.text import doses, moods
from pulshealth import wording

Sheet = tuple[list[Any], Iterable[Rows]]


class Spreadsheet:
    """Keeps the login's preferences, since the rows are written after the view has returned."""

    def __init__(self, person: Person, days: Days, identifiers: list[str]) -> None:
        self.person, self.days, self.span = person, days, days.span(person.zone)
        self.types = types.stored(person, identifiers)
        self.preferences = copy(preferences.current())
        self.preferences.language = translation.get_language() or settings.LANGUAGE_CODE
        self.decimal_comma = numbers.decimal_mark() == ","
        if self.decimal_comma:
            # This language's Excel, and our importer, would misread a date with the month first.
            usual = preferences.for_language(self.preferences.language)
            self.preferences.date_order, self.preferences.clock = usual.date_order, usual.clock
        with preferences.activated(self.preferences):
            of_a_day = preferences.pattern("{numeric}")
            of_a_minute = preferences.pattern("{seconds}").replace("s", "{}")
        # Formatting is slow, so each day and each minute is formatted once. The seconds are filled in.
        self._date = cache(partial(formatted, format_string=of_a_day))
        self._minute = cache(partial(_clock, of_a_minute))

    def chunks(self, dataset: str) -> Iterator[bytes] | None:
        """The dataset as a CSV file in pieces, or None if it has no rows."""
        read: Callable[[], Sheet] = getattr(self, f"_{dataset}")
        columns, slices = read()
        rest = self._with_preferences(filter(None, slices))
        first = next(rest, None)
        if first is None:
            return None
        lines = as_csv(list(map(str, columns)), chain([first], rest), self.decimal_comma)
        # Without the byte order mark, Excel garbles "°C".
        return chain([BOM_UTF8], lines)

    def _with_preferences(self, slices: Iterator[Rows]) -> Iterator[Rows]:
        """They are active only while a slice is made, so that a broken download leaves no language behind."""
        while True:
            with preferences.activated(self.preferences):
                rows = next(slices, None)
            if rows is None:
                return
            yield rows

    def _moment(self, milliseconds: int) -> tuple[str, str]:
        local = to_datetime(milliseconds * 1000, self.person.zone)
        return self._date(local.date()), self._minute(local.hour, local.minute).format(f"{local.second:02}")

    def _daily_metrics(self) -> Sheet:
        def rows(metric: metrics.DailyMetric) -> Rows:
            name, scale = display.type_name(metric.identifier), _scale(metric.identifier, metric.unit)
            return [
                (self._date(day.date), name, _number(day.value, scale), scale.unit) for day in metric.days
            ]

        found = metrics.daily(self.person, [info.identifier for info in self.types], self.days)
        return [headers.DATE, headers.TYPE, headers.VALUE, headers.UNIT], map(rows, found)

    def _samples(self) -> Sheet:
        def slices() -> Iterator[Rows]:
            for info in self.types:
                name, scale = display.type_name(info.identifier), _scale(info.identifier, info.unit)
                label = cache(partial(wording.category, info.identifier))
                for found in samples.slices(self.person, info, self.span):
                    yield [
                        (
                            *self._moment(one.start),
                            name,
                            label(one.label) if one.label else _number(one.value, scale),
                            scale.unit,
                            _minutes((one.end - one.start) / 60_000) or None,
                            one.source,
                        )
                        for one in found
                    ]

        columns = [headers.DATE, headers.TIME, headers.TYPE, headers.VALUE, headers.UNIT]
        return [*columns, with_unit(headers.LENGTH, "min"), headers.SOURCE], slices()

    def _blood_pressure(self) -> Sheet:
        halves = with_unit(headers.SYSTOLIC, "mmHg"), with_unit(headers.DIASTOLIC, "mmHg")
        return [headers.DATE, headers.TIME, *halves, headers.SOURCE], (
            [(*self._moment(one.time), one.systolic, one.diastolic, one.source) for one in found]
            for found in pressure.slices(self.person, self.span)
        )

    def _medications(self) -> Sheet:
        return [
            headers.DATE,
            headers.TIME,
            headers.MEDICATION,
            headers.STATUS,
            headers.AMOUNT,
            headers.UNIT,
        ], (
            [
                (
                    *self._moment(one.start),
                    one.medication,
                    doses.status(one.status),
                    one.dose_quantity,
                    one.dose_unit,
                )
                for one in found
            ]
            for found in journal.dose_slices(self.person, self.span)
        )

    def _workouts(self) -> Sheet:
        far, energy = _scale(f"{catalog.QUANTITY}Distance", "m"), _scale("", "kcal")
        return [
            headers.DATE,
            headers.TIME,
            headers.WORKOUT,
            with_unit(headers.DURATION, "min"),
            with_unit(headers.DISTANCE, far.unit),
            with_unit(headers.ENERGY, energy.unit),
        ], (
            [
                (
                    *self._moment(one.start),
                    display.sport(one.activity_type),
                    _minutes(one.duration_s / 60),
                    _number(one.distance_m, far),
                    _number(one.energy_kcal, energy),
                )
                for one in found
            ]
            for found in workouts.slices(self.person, self.span, None)
        )

    def _sleep(self) -> Sheet:
        def row(night: sleep.SleepNight) -> tuple[Any, ...]:
            stages = night.stages
            lengths = (
                night.asleep_minutes,
                night.in_bed_minutes,
                stages.deep,
                stages.core,
                stages.rem,
                stages.awake,
            )
            times = (self._moment(edge)[1] for edge in (night.start, night.end))
            return self._date(night.date), *times, *map(_minutes, lengths)

        columns: list[Any] = [headers.DATE_OF_WAKING, headers.FROM, headers.TO]
        for name in (headers.ASLEEP, headers.IN_BED, headers.DEEP, headers.CORE, headers.REM, headers.AWAKE):
            columns.append(with_unit(name, "min"))
        return columns, [list(map(row, sleep.nights(self.person, self.days)))]

    def _activity(self) -> Sheet:
        energy = _scale("", "kcal")
        rows = [
            (
                self._date(day.date),
                *(_number(kcal, energy) for kcal in (day.move_kcal, day.move_goal_kcal)),
                *(day.exercise_min, day.exercise_goal_min, day.stand_hours, day.stand_goal_hours),
                *(day.move_time_min, day.move_time_goal_min),
            )
            for day in rings.ring_days(self.person, self.days)
        ]
        return [
            headers.DATE,
            with_unit(headers.MOVE, energy.unit),
            with_unit(headers.MOVE_GOAL, energy.unit),
            with_unit(headers.EXERCISE, "min"),
            with_unit(headers.EXERCISE_GOAL, "min"),
            with_unit(headers.STAND, "h"),
            with_unit(headers.STAND_GOAL, "h"),
            with_unit(headers.MOVE_TIME, "min"),
            with_unit(headers.MOVE_TIME_GOAL, "min"),
        ], [rows]

    def _state_of_mind(self) -> Sheet:
        rows = [
            (
                *self._moment(one.timestamp),
                moods.kind(one.kind),
                wording.feeling(one.valence_classification, one.valence),
                list(map(moods.word, one.labels)),
                list(map(moods.word, one.associations)),
            )
            for one in journal.states_of_mind(self.person, self.days)
        ]
        columns = [headers.KIND, headers.FEELING, headers.DESCRIBED_AS, headers.ABOUT]
        return [headers.DATE, headers.TIME, *columns], [rows]


def _clock(pattern: str, hour: int, minute: int) -> str:
    # Neither Excel nor our importer reads a translated AM or PM.
    with translation.override(None):
        return formatted(time(hour, minute), pattern)


def _scale(identifier: str, unit: str | None) -> units.Scale:
    return units.display_scale(identifier, unit, display.chosen_units())


def _number(value: float | None, scale: units.Scale) -> float | None:
    """The value in the login's unit, without the long tail of digits that a conversion leaves."""
    return None if value is None else float(f"{scale.shown(value):.7g}")


def _minutes(minutes: float) -> float:
    return round(minutes, 1)
