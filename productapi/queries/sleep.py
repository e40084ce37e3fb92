"""Nights of sleep."""

import datetime
from datetime import date
from typing import Annotated

from msgspec import Meta

from accounts.models import Person
from ingest import catalog
from ingest.days.nights import AWAKE, CORE, DEEP, REM, UNSPECIFIED, Night, ending_between
from ingest.instants import MINUTE
from productapi.queries import types
from productapi.queries.ranges import Days
from productapi.queries.shapes import Ms, Shape


class SleepStages(Shape):
    """Minutes, from the one source that recorded the most sleep."""

    core: float
    deep: float
    rem: float
    unspecified: float
    awake: float


class SleepNight(Shape):
    date: Annotated[datetime.date, Meta(description="The local date of waking.")]
    start: Ms
    end: Ms
    in_bed_minutes: Annotated[float, Meta(description="The most that any one source recorded.")]
    asleep_minutes: Annotated[float, Meta(description="All stages but awake.")]
    stages: SleepStages
    sources: Annotated[int, Meta(description="How many sources have samples in this night.")]


def nights(person: Person, days: Days) -> list[SleepNight]:
    return list(map(_in_minutes, with_intervals(person, days)))


def with_intervals(person: Person, days: Days) -> list[Night]:
    return [
        night
        for type_info in types.stored(person, [catalog.SLEEP])
        for night in ending_between(person, type_info, *days.span(person.zone))
    ]


def longest_by_date(found: list[SleepNight]) -> dict[date, SleepNight]:
    """Each date's longest sleep, without naps and without nights that have only time in bed."""
    ordered = sorted(found, key=lambda night: (night.date, night.asleep_minutes))
    return {night.date: night for night in ordered if night.asleep_minutes}


def only_in_bed(nights: list[SleepNight]) -> dict[date, float]:
    """Minutes, for the dates without any sleep: an iPhone without a watch records only time in bed."""
    slept = longest_by_date(nights)
    ordered = sorted(nights, key=lambda night: night.in_bed_minutes)
    return {n.date: n.in_bed_minutes for n in ordered if n.in_bed_minutes and n.date not in slept}


def _in_minutes(night: Night) -> SleepNight:
    return SleepNight(
        date.fromordinal(night.day),
        night.start // 1000,
        night.end // 1000,
        night.in_bed / MINUTE,
        night.asleep / MINUTE,
        SleepStages(
            *(night.stage_lengths[stage] / MINUTE for stage in (CORE, DEEP, REM, UNSPECIFIED, AWAKE))
        ),
        night.sources,
    )
