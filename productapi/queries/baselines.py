"""A person's own usual level, for readings that mean little without it."""

from statistics import fmean, median
from typing import NamedTuple

from accounts.models import Person
from ingest import catalog
from productapi.queries import history
from productapi.queries.ranges import Days, days_until
from productapi.queries.types import TypeInfo

TYPES = (catalog.WRIST_TEMPERATURE,)
# Several menstrual cycles, so that both halves of them count.
LEAST_DAYS = 90
LEAST_NIGHTS = 5


class Baseline(NamedTuple):
    level: float
    # What the level is the median of.
    days: Days
    nights: int
    # How far the nights that were asked for lie above it.
    mean: float
    lowest: float
    highest: float
    latest: float


def of(person: Person, type_info: TypeInfo, days: Days) -> Baseline | None:
    if type_info.identifier not in TYPES:
        return None
    widened = Days(min(days.first, days_until(days.last, LEAST_DAYS).first), days.last)
    series = history.series(person, type_info, widened)
    asked_for = series.between(days.first.toordinal(), days.last.toordinal()).values
    if len(series.values) < LEAST_NIGHTS or not asked_for:
        return None
    level = median(series.values)
    above = [value - level for value in asked_for]
    return Baseline(level, widened, len(series.values), fmean(above), min(above), max(above), above[-1])
