"""The routes that answer by local day."""

from productapi.datasets import YEAR_DAYS
from productapi.endpoint import endpoint
from productapi.parameters import Query, paging, time_range, type_list
from productapi.queries import journal, metrics, rings, sleep
from productapi.queries.metrics import DailyMetric
from productapi.queries.shapes import NextOffset, Shape


class DailyMetrics(Shape):
    metrics: list[DailyMetric]
    next_offset: NextOffset


class ActivityDays(Shape):
    days: list[rings.ActivityDay]


class SleepNights(Shape):
    nights: list[sleep.SleepNight]


class StateOfMindEntries(Shape):
    entries: list[journal.StateOfMindEntry]


@endpoint("getDailyMetrics", "Metrics", types=type_list(), **time_range(), **paging(10_000, 50_000))
def daily_metrics(query: Query) -> DailyMetrics:
    """Get daily values.

    One value for each type and each local day that the range touches, with overlapping devices counted
    once. `limit` and `offset` count days, type after type in the order asked for.
    """
    found = list(metrics.daily(query.person, query["types"], query.days, query.page))
    return DailyMetrics(found, query["offset"] + sum(len(metric.days) for metric in found))


@endpoint("getActivitySummary", "Activity", **time_range())
def activity(query: Query) -> ActivityDays:
    """Get activity rings.

    One row for each local day that the range touches.
    """
    return ActivityDays(rings.ring_days(query.person, query.days))


@endpoint("getSleepNights", "Sleep", **time_range())
def sleep_nights(query: Query) -> SleepNights:
    """List nights of sleep.

    One row for each sleep that ends on a local day that the range touches. A gap of over three hours
    starts a new row, so a nap has its own. At most 366 days.
    """
    query.limit_range(YEAR_DAYS)
    return SleepNights(sleep.nights(query.person, query.days))


@endpoint("getStateOfMind", "State of Mind", **time_range())
def state_of_mind(query: Query) -> StateOfMindEntries:
    """List State of Mind entries.

    Oldest first, for each local day that the range touches. At most 366 days.
    """
    query.limit_range(YEAR_DAYS)
    return StateOfMindEntries(journal.states_of_mind(query.person, query.days))
