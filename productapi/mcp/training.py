"""Tools that add workouts up."""

from datetime import date
from typing import Annotated

from django_mcpz.server import ToolError
from msgspec import Meta

from accounts.models import Person
from ingest.catalog import units
from ingest.instants import local_date
from ingest.wire.workouts import named
from productapi.access import Access
from productapi.mcp.answers import Answer, Item, Quoted, about, fitted, number, quoted
from productapi.mcp.calls import OpenEndedCall, has_words, person_for
from productapi.mcp.server import tool
from productapi.queries import efforts, training
from productapi.queries.ranges import Span


class TotalsCall(OpenEndedCall):
    every: training.Every = "year"
    activity: Annotated[str | None, Meta(description='Only this sport, such as "running".')] = None


class TotalItem(Item):
    first_day: date
    activity: Quoted
    count: int
    hours: float | None
    distance_km: float | None = None
    energy_kcal: float | None = None


class Totals(Answer):
    totals: list[TotalItem]


class BestItem(Item):
    best: str
    activity: Quoted
    time: Annotated[str, Meta(description="Hours, minutes and seconds.")]
    distance_km: float | None
    day: date
    workout_id: str


class Bests(Answer):
    bests: list[BestItem]


@tool
def get_training_totals(access: Access, call: TotalsCall) -> Totals:
    """Add up workouts by sport and by week, month or year, over all time unless dates are given. Answers "how
    far did I run each year?". A session that two apps recorded counts once.
    """
    person = person_for(access, call)
    found = training.totals(person, _span(person, call), call.every)
    if wanted := named((call.activity or "").strip("«» ")):
        sports = sorted({one.activity_type for one in found})
        matches = [wanted] if wanted in sports else [name for name in sports if has_words(name, wanted)]
        if sports and not matches:
            raise ToolError(
                f"No workout is {quoted(wanted)}. The activities are: {', '.join(map(quoted, sports[:40]))}."
            )
        found = [one for one in found if one.activity_type in matches]
    items = (
        TotalItem(
            local_date(one.start * 1000, person.zone),
            quoted(one.activity_type),
            one.count,
            number(one.duration_s / 3600),
            number(one.distance_m, units.KILOMETRES.factor),
            number(one.energy_kcal),
        )
        for one in found[call.offset :]
    )
    shown, more = fitted(items, call.offset, "name an activity")
    return Totals(shown, **about(person), more=more)


@tool
def get_training_bests(access: Access, call: OpenEndedCall) -> Bests:
    """List the fastest 1 km, mile, 5 km, 10 km, half marathon and marathon within any run, and each sport's
    longest workout, over all time unless dates are given. Answers "what is my best 10 km?".
    """
    person = person_for(access, call)
    items = (
        BestItem(
            f"Fastest {efforts.BEST_DISTANCES[best.distance_m or 0]}"
            if best.kind == "fastest"
            else "Longest",
            quoted(best.activity_type),
            units.clock(best.duration_s),
            number(best.distance_m, units.KILOMETRES.factor),
            session.day,
            best.workout,
        )
        for best, session in training.bests(person, _span(person, call))[call.offset :]
    )
    shown, more = fitted(items, call.offset)
    return Bests(shown, **about(person), more=more)


def _span(person: Person, call: OpenEndedCall) -> Span:
    return call.days.span(person.zone) if call.days else Span()
