"""The `workouts` array. Version 2 renames some fields, and turns some totals into series."""

from functools import partial
from typing import Any

from django.utils.translation import gettext_noop

from ingest import catalog
from ingest.batch import Record
from ingest.catalog import units
from ingest.errors import Skip
from ingest.instants import MINUTE
from ingest.senders import fields
from ingest.senders.activities import activity
from ingest.senders.auto_export.entries import source_of
from ingest.senders.fields import Item
from ingest.senders.records import MAX_POINTS, Records
from ingest.wire import lines
from ingest.wire.samples import workout_detail

_ROUTE_EXTRAS = ("altitude", "horizontalAccuracy", "verticalAccuracy", "speed", "course")


def workout(records: Records, item: Item) -> Record:
    span, name = records.span(item), fields.text(item, "name")
    beats = list(
        records.each(item, "heartRateData", partial(_beat, records), "workout heart rate", MAX_POINTS)
    )
    # Some versions put the recovery here, and take the workout's figures from it too.
    is_recovery = bool(beats) and is_at_the_end(min(beats)[0], span)
    pulses = [(time, pulse, None) for time, pulse in beats if time <= span[1] and not is_recovery]
    if after := len(beats) - len(pulses):
        records.skipped.add_field("workouts", "heart rate recovery", after)
    places = records.each(item, "route", partial(_place, records), "workout route", MAX_POINTS)
    energy = _amount(records, item, catalog.ACTIVE_ENERGY, "activeEnergyBurned", "activeEnergy")
    statistics = {
        catalog.HEART_RATE: None if is_recovery else _heart_rate(item, [pulse for _, pulse, _ in pulses]),
        catalog.ACTIVE_ENERGY: lines.Statistics(sum=energy) if energy else None,
    }
    line = lines.Workout(
        activity(name),
        records.duration(item, "duration", span),
        energy,
        _amount(records, item, catalog.WALKING_DISTANCE, "distance"),
        statistics_detail={identifier: figures for identifier, figures in statistics.items() if figures},
    )
    metadata = {
        "Name": name,
        "Location": fields.text(item, "location"),
        "HKIndoorWorkout": item.get("isIndoor") is True,
        "HKElevationAscended": _amount(records, item, catalog.WALKING_DISTANCE, "elevationUp"),
    }
    return [
        # Not by its id, which version 1 lacks.
        records.sample(
            catalog.WORKOUT,
            span,
            None,
            span,
            source=source_of(item),
            metadata={key: value for key, value in metadata.items() if value},
            detail=workout_detail(line),
            route=[place for place in places if place[1:3] != (0, 0)],
            heart_rate=pulses,
        )
    ]


def is_at_the_end(instant: int, span: tuple[int, int]) -> bool:
    """A point that is grouped by minutes can be dated up to a minute early."""
    return instant > max(span[1] - MINUTE, span[0] + MINUTE) or instant >= span[1] > span[0]


def _amount(records: Records, item: Item, identifier: str, *names: str) -> float | None:
    """The first of these fields that is there: a quantity, or a series of them. 0 stands for none."""

    def quantity(one: Item) -> float:
        value = fields.optional_number(one, "qty")
        return units.from_written(identifier, fields.text(one, "units"))(value) if value else 0

    for name in filter(item.get, names):
        parts = {name: [item[name]]} if type(item[name]) is dict else item
        amount = sum(records.each(parts, name, quantity, f"workout {name}"))
        return amount if 0 < amount < 1e300 else None
    return None


def _heart_rate(item: Item, pulses: list[float]) -> lines.Statistics | None:
    def stated(quantity: Item) -> float | None:
        return fields.number(quantity, "qty") if type(quantity.get("qty")) in (int, float) else None

    summary = fields.inner(item, "heartRate")
    low, mean, high = (
        stated(fields.inner(summary, name) or fields.inner(item, f"{name}HeartRate"))
        or (calculate(pulses) if pulses else None)
        for name, calculate in (("min", min), ("avg", _mean), ("max", max))
    )
    return lines.Statistics(low, mean, high) if low or mean or high else None


def _beat(records: Records, point: Item) -> tuple[int, float]:
    return records.time(point, "date"), fields.number(point, "Avg" if "Avg" in point else "qty")


def _place(records: Records, point: Item) -> tuple[Any, ...]:
    names = ("lat", "lon") if "lat" in point else ("latitude", "longitude")
    latitude, longitude = (fields.number(point, name) for name in names)
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise Skip(gettext_noop("a point is not on the Earth"))
    extras = (fields.optional_number(point, name) for name in _ROUTE_EXTRAS)
    return records.time(point, "timestamp"), latitude, longitude, *extras, None


def _mean(values: list[float]) -> float:
    return sum(value / len(values) for value in values)
