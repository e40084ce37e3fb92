"""The datasets that can be downloaded: their columns, and their rows in slices."""

import re
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, NamedTuple

from accounts.models import Person
from accounts.refusals import Refusal
from ingest.instants import local_iso
from productapi.formats.tables import Rows
from productapi.parameters import Query
from productapi.queries import journal, metrics, pressure, rings, samples, sleep, types, workouts

SAMPLE_DAYS = 31
YEAR_DAYS = 366
_SAMPLE_COLUMNS = ["type", "unit", "uuid", "start", "end", "value", "label", "source"]


class Dataset(NamedTuple):
    columns: list[str]
    # Checks the parameters at once, and reads nothing until its result is iterated.
    slices: Callable[[Person, Query], Iterable[Rows]]
    # With None, the range may have any length, and `start` and `end` are optional.
    most_days: int | None = YEAR_DAYS


def _fields(columns: list[str]) -> Callable[[Any], Any]:
    return attrgetter(*(re.sub("[A-Z]+", r"_\g<0>", column).lower() for column in columns))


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
            (
                type_info.identifier,
                type_info.unit,
                s.uuid,
                s.start,
                s.end,
                s.value,
                s.label,
                s.source,
                s.bucket,
            )
            for s in found
        ]
        for found in samples.slices(person, type_info, query.span)
    )


def _all_samples(person: Person, query: Query) -> Iterable[Rows]:
    if named := list(dict.fromkeys(filter(None, [*(query["types"] or ()), query["type"]]))):
        wanted = Query(person, {"types": named}).known_types(samples.KINDS)
    else:
        wanted = [one for one in types.stored(person, types.identifiers(person)) if one.kind in samples.KINDS]
    return (
        [
            (
                one.identifier,
                one.unit,
                s.uuid,
                s.start,
                s.end,
                s.value,
                s.label,
                s.source,
                local_iso(s.start, person.zone),
                s.bucket,
            )
            for s in found
        ]
        for one in wanted
        for found in samples.slices(person, one, query.span)
    )


def _in_slices(
    columns: str, read: Callable[[Person, Query], Iterable[Iterable[Any]]], most_days: int | None
) -> Dataset:
    def slices(person: Person, query: Query) -> Iterable[Rows]:
        return (list(map(_fields(columns.split()), found)) for found in read(person, query))

    return Dataset(columns.split(), slices, most_days)


DATASETS: dict[str, Dataset] = {
    "daily_metrics": Dataset(["identifier", "unit", "date", "value"], _daily_metrics),
    "samples": Dataset([*_SAMPLE_COLUMNS, "bucket"], _samples, SAMPLE_DAYS),
    "workouts": _in_slices(
        "uuid activityType start end durationS distanceM energyKcal hasRoute availableMetrics",
        lambda person, query: workouts.slices(person, query.span, query["activityType"]),
        YEAR_DAYS,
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
    "all_samples": Dataset([*_SAMPLE_COLUMNS, "local_start", "bucket"], _all_samples, None),
    "blood_pressure": _in_slices(
        "time systolic diastolic source bucket",
        lambda person, query: pressure.slices(person, query.span),
        None,
    ),
    "medications": _in_slices(
        "uuid start end medication medicationID status scheduledAt doseQuantity doseUnit source",
        lambda person, query: journal.dose_slices(person, query.span),
        None,
    ),
}
