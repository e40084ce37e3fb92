"""The six datasets that can be downloaded: their columns, and their rows in slices."""

import re
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from accounts.models import Person
from accounts.refusals import Refusal
from productapi.formats.tables import Rows
from productapi.parameters import Query
from productapi.queries import journal, metrics, rings, samples, sleep, workouts

SAMPLE_DAYS = 31
YEAR_DAYS = 366


class Dataset(NamedTuple):
    columns: list[str]
    # Checks the parameters at once, and reads nothing until its result is iterated.
    slices: Callable[[Person, Query], Iterable[Rows]]
    most_days: int = YEAR_DAYS


def _fields(columns: list[str]) -> Callable[[Any], Any]:
    return attrgetter(*(re.sub("[A-Z]", r"_\g<0>", column).lower() for column in columns))


def _by_day(columns: str, read: Callable[..., Iterable[Any]]) -> Dataset:
    """At most a year of small rows, so one slice."""

    def slices(person: Person, query: Query) -> Iterable[Rows]:
        yield list(map(_fields(columns.split()), read(person, query.days)))

    return Dataset(columns.split(), slices)


def _daily_metrics(person: Person, query: Query) -> Iterable[Rows]:
    if not query["types"]:
        raise Refusal(400, "types is required for the daily_metrics dataset")
    return (
        [(metric.identifier, metric.unit, day.date, day.value) for day in metric.days]
        for metric in metrics.daily(person, query["types"], query.days)
    )


def _samples(person: Person, query: Query) -> Iterable[Rows]:
    if not query["type"]:
        raise Refusal(400, "type is required for the samples dataset")
    type_info = query.known_type(samples.KINDS)
    return (
        [
            (type_info.identifier, type_info.unit, s.uuid, s.start, s.end, s.value, s.label, s.source)
            for s in found
        ]
        for found in samples.slices(person, type_info, query.span)
    )


def _workouts(person: Person, query: Query) -> Iterable[Rows]:
    for found in workouts.slices(person, query.span, query["activityType"]):
        yield list(map(_fields(DATASETS["workouts"].columns), found))


DATASETS: dict[str, Dataset] = {
    "daily_metrics": Dataset(["identifier", "unit", "date", "value"], _daily_metrics),
    "samples": Dataset(
        ["type", "unit", "uuid", "start", "end", "value", "label", "source"], _samples, SAMPLE_DAYS
    ),
    "workouts": Dataset(
        [
            *("uuid", "activityType", "start", "end", "durationS", "distanceM", "energyKcal"),
            *("hasRoute", "availableMetrics"),
        ],
        _workouts,
    ),
    "sleep": _by_day(
        "date start end inBedMinutes asleepMinutes "
        "stages.core stages.deep stages.rem stages.unspecified stages.awake sources",
        sleep.nights,
    ),
    "activity": _by_day(
        "date moveKcal moveGoalKcal exerciseMin exerciseGoalMin standHours standGoalHours "
        "moveMode moveTimeMin moveTimeGoalMin",
        rings.ring_days,
    ),
    "state_of_mind": _by_day(
        "uuid date timestamp kind valence valenceClassification labels associations", journal.states_of_mind
    ),
}
