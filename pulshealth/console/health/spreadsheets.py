"""Tables for people to open in a spreadsheet: local dates and times, and the login's units."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from datetime import time
from functools import cache, partial
from itertools import chain
from typing import Any

from django.utils.dateformat import format as formatted

from accounts import preferences
from accounts.models import Person
from ingest import catalog, display
from ingest.catalog import units
from ingest.instants import to_datetime
from productapi.formats.tables import Rows, as_csv
from productapi.queries import journal, metrics, pressure, rings, samples, sleep, types, workouts
from productapi.queries.ranges import Days
from pulshealth import wording

Sheet = tuple[list[str], Iterable[Rows]]


class Spreadsheet:
    """Reads the login's preferences at once, since the rows are written after the view has returned."""

    def __init__(self, person: Person, days: Days, identifiers: list[str]) -> None:
        self.person, self.days, self.span = person, days, days.span(person.zone)
        self.types = types.stored(person, identifiers)
        self.choice = display.chosen_units()
        # Formatting is slow, so each day and each minute is formatted once. The seconds are filled in.
        self._date = cache(partial(formatted, format_string=preferences.pattern("{numeric}")))
        of_a_minute = preferences.pattern("{seconds}").replace("s", "{}")
        self._minute = cache(lambda hour, minute: formatted(time(hour, minute), of_a_minute))

    def chunks(self, dataset: str) -> Iterator[bytes] | None:
        """The dataset as a CSV file in pieces, or None if it has no rows."""
        read: Callable[[], Sheet] = getattr(self, f"_{dataset}")
        columns, slices = read()
        rest = filter(None, slices)
        first = next(rest, None)
        # Without the byte order mark, Excel garbles "°C".
        return chain([BOM_UTF8], as_csv(columns, chain([first], rest))) if first else None

    def _moment(self, milliseconds: int) -> tuple[str, str]:
        local = to_datetime(milliseconds * 1000, self.person.zone)
        return self._date(local.date()), self._minute(local.hour, local.minute).format(f"{local.second:02}")

    def _scale(self, identifier: str, unit: str | None) -> units.Scale:
        return units.display_scale(identifier, unit, self.choice)

    def _daily_metrics(self) -> Sheet:
        def rows(metric: metrics.DailyMetric) -> Rows:
            name, scale = catalog.display_name(metric.identifier), self._scale(metric.identifier, metric.unit)
            return [
                (self._date(day.date), name, _number(day.value, scale), scale.unit) for day in metric.days
            ]

        found = metrics.daily(self.person, [info.identifier for info in self.types], self.days)
        return ["Date", "Type", "Value", "Unit"], map(rows, found)

    def _samples(self) -> Sheet:
        def slices() -> Iterator[Rows]:
            for info in self.types:
                name, scale = catalog.display_name(info.identifier), self._scale(info.identifier, info.unit)
                for found in samples.slices(self.person, info, self.span):
                    yield [
                        (
                            *self._moment(one.start),
                            name,
                            wording.category(info.identifier, one.label)
                            if one.label
                            else _number(one.value, scale),
                            scale.unit,
                            _minutes((one.end - one.start) / 60_000) or None,
                            one.source,
                        )
                        for one in found
                    ]

        return ["Date", "Time", "Type", "Value", "Unit", "Length (min)", "Source"], slices()

    def _blood_pressure(self) -> Sheet:
        return ["Date", "Time", "Systolic (mmHg)", "Diastolic (mmHg)", "Source"], (
            [(*self._moment(one.time), one.systolic, one.diastolic, one.source) for one in found]
            for found in pressure.slices(self.person, self.span)
        )

    def _medications(self) -> Sheet:
        return ["Date", "Time", "Medication", "Status", "Amount", "Unit"], (
            [
                (
                    *self._moment(one.start),
                    one.medication,
                    wording.phrase(one.status),
                    one.dose_quantity,
                    one.dose_unit,
                )
                for one in found
            ]
            for found in journal.dose_slices(self.person, self.span)
        )

    def _workouts(self) -> Sheet:
        far, energy = self._scale(f"{catalog.QUANTITY}Distance", "m"), self._scale("", "kcal")
        return [
            "Date",
            "Time",
            "Workout",
            "Duration (min)",
            f"Distance ({far.unit})",
            f"Energy ({energy.unit})",
        ], (
            [
                (
                    *self._moment(one.start),
                    wording.phrase(one.activity_type),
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

        columns = [f"{name} (min)" for name in ("Asleep", "In bed", "Deep", "Core", "REM", "Awake")]
        return ["Date of waking", "From", "To", *columns], [
            list(map(row, sleep.nights(self.person, self.days)))
        ]

    def _activity(self) -> Sheet:
        energy = self._scale("", "kcal")
        rows = [
            (
                self._date(day.date),
                *(_number(kcal, energy) for kcal in (day.move_kcal, day.move_goal_kcal)),
                *(day.exercise_min, day.exercise_goal_min, day.stand_hours, day.stand_goal_hours),
                *(day.move_time_min, day.move_time_goal_min),
            )
            for day in rings.ring_days(self.person, self.days)
        ]
        names = [("Move", energy.unit), ("Exercise", "min"), ("Stand", "h"), ("Move time", "min")]
        return ["Date", *(f"{name}{goal} ({unit})" for name, unit in names for goal in ("", " goal"))], [rows]

    def _state_of_mind(self) -> Sheet:
        rows = [
            (
                *self._moment(one.timestamp),
                wording.phrase(one.kind),
                wording.feeling(one.valence_classification, one.valence),
                one.labels,
                one.associations,
            )
            for one in journal.states_of_mind(self.person, self.days)
        ]
        return ["Date", "Time", "Kind", "Feeling", "Described as", "About"], [rows]


def _number(value: float | None, scale: units.Scale) -> float | None:
    """The value in the login's unit, without the long tail of digits that a conversion leaves."""
    return None if value is None else float(f"{scale.shown(value):.7g}")


def _minutes(minutes: float) -> float:
    return round(minutes, 1)
