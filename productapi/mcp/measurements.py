"""The tools for single samples and nights."""

from datetime import date

from django_mcpz.server import ToolError

from ingest import catalog
from ingest.catalog import units
from ingest.instants import local_iso
from productapi.access import Access
from productapi.datasets import YEAR_DAYS
from productapi.mcp.answers import (
    DatedAnswer,
    Item,
    Quoted,
    Time,
    about,
    fitted,
    number,
    quoted,
    type_name,
    unit_name,
)
from productapi.mcp.calls import DatedCall, TypeName, person_for, types_for
from productapi.mcp.server import tool
from productapi.queries import monitor_limits, samples, sleep
from productapi.queries.monitor_limits import OutOfRange

# HealthKit's value for a sample that only marks a time, such as a mindful session.
_NO_VALUE = "Not Applicable"


class SamplesCall(DatedCall):
    type: TypeName


class SampleItem(Item):
    start: Time
    value: float | str | None = None
    end: Time | None = None
    source: Quoted | None = None
    bucket: bool = False
    out_of_range: OutOfRange | None = None


class Samples(DatedAnswer):
    name: str
    unit: str | None
    samples: list[SampleItem]


class NightItem(Item):
    woke_on: date
    start: Time
    end: Time
    asleep_min: int
    in_bed_min: int = 0
    deep_min: int = 0
    core_min: int = 0
    rem_min: int = 0
    awake_min: int = 0


class Nights(DatedAnswer):
    nights: list[NightItem]


@tool
def get_samples(access: Access, call: SamplesCall) -> Samples:
    """List the single readings of one type, oldest first, from every device. Do not add them up, since
    devices overlap: get_metrics gives totals. A bucket is the total or mean from `start` to `end`, and
    no reading at `start`.
    """
    person = person_for(access, call)
    info, *other_half = types_for(person, call.type)
    if other_half:
        raise ToolError("get_vitals_and_events lists blood pressure readings as pairs. Use that instead.")
    days = call.days(person)
    include = ["metadata"] if info.identifier == catalog.GLUCOSE else []
    rows, _ = samples.page_of(person, info, days.span(person.zone), call.page, include=include)
    factor = units.display_scale(info.identifier, info.unit).factor
    found = (
        SampleItem(
            local_iso(row.start, person.zone),
            None if row.label == _NO_VALUE else row.label or number(row.value, factor),
            None if row.end == row.start else local_iso(row.end, person.zone),
            quoted(row.source),
            bool(row.bucket),
            monitor_limits.mark_in(row.metadata or {}),
        )
        for row in rows
    )
    shown, more = fitted(found, call.offset, "use get_metrics")
    unit = unit_name(info.identifier, info.unit) if info.kind == "quantity" else None
    return Samples(type_name(info.identifier), unit, shown, **about(person, days), more=more)


@tool
def get_sleep(access: Access, call: DatedCall) -> Nights:
    """List nights of sleep with their stages, in minutes, by the date of waking. A nap is a row of its own.
    At most 366 days. For averages, use get_metrics with the type "sleep".
    """
    person = person_for(access, call)
    days = call.days(person, YEAR_DAYS, 'get_metrics with the type "sleep"')
    found = (
        NightItem(
            night.date,
            local_iso(night.start, person.zone),
            local_iso(night.end, person.zone),
            *map(round, (night.asleep_minutes, night.in_bed_minutes)),
            *map(round, (night.stages.deep, night.stages.core, night.stages.rem, night.stages.awake)),
        )
        for night in sleep.nights(person, days)[call.offset :]
    )
    shown, more = fitted(found, call.offset)
    return Nights(shown, **about(person, days), more=more)
