"""The routes for analysts and mirrors: buckets, trends, changes and blood pressure."""

from typing import Annotated, get_args

from msgspec import Meta

from accounts.refusals import Refusal
from ingest import catalog
from productapi.endpoint import endpoint
from productapi.parameters import ChangesCursor, Choice, Date, Query, paging, time_range, type_list
from productapi.queries import buckets, changes, pressure, samples, trends
from productapi.queries.buckets import MetricBucket
from productapi.queries.changes import Change
from productapi.queries.shapes import NextOffset, Shape, Unit
from productapi.queries.trends import Trend


class BucketedMetric(Shape):
    identifier: str
    unit: Unit
    buckets: list[MetricBucket]


class MetricBuckets(Shape):
    metrics: list[BucketedMetric]


class Trends(Shape):
    trends: list[Trend]


class Changes(Shape):
    changes: list[Change]
    next_cursor: Annotated[str, Meta(description="Save this once the changes have been applied.")]
    more: Annotated[bool, Meta(description="Whether to call again at once.")]


class BloodPressures(Shape):
    readings: list[pressure.BloodPressure]
    next_offset: NextOffset


@endpoint(
    "getMetricBuckets",
    "Metrics",
    types=type_list(),
    **time_range(),
    every=Choice(get_args(buckets.Every), default="day", help_text="The size of a bucket."),
)
def metric_buckets(query: Query) -> MetricBuckets:
    """Get totals or means by hour, day, week, month or year.

    In the person's zone, with weeks from Monday. The first and last bucket cover only the days asked for.
    Buckets and types without data are left out. Category types count hours stood, mindful minutes, minutes
    asleep a night, or events that occurred. By hour, at most 31 days.
    """
    wanted = query.known_types(samples.KINDS)
    if query["every"] == "hour":
        query.limit_range(buckets.MAX_HOURLY_DAYS)
        if any(type_info.identifier == catalog.SLEEP for type_info in wanted):
            raise Refusal(400, "every must be day or longer for sleep, which is counted by the night")
    found = [
        BucketedMetric(
            one.identifier,
            buckets.unit_of(one),
            buckets.buckets(query.person, one, query.span, query["every"]),
        )
        for one in wanted
    ]
    return MetricBuckets([metric for metric in found if metric.buckets])


@endpoint(
    "listTrends",
    "Metrics",
    date=Date(required=False, help_text="The last day to consider. Today by default."),
)
def trend_list(query: Query) -> Trends:
    """List lasting changes.

    Against the person's own last year, the most notable first. Sleep is in minutes a night, and a symptom in
    entries a day. They state what changed, and are no diagnosis.
    """
    return Trends(trends.of(query.person, query["date"]))


@endpoint("listChanges", "Changes", cursor=ChangesCursor(required=False, help_text="The last `nextCursor`."))
def change_page(query: Query) -> Changes:
    """List what has changed.

    Ranges of at most 31 days in which rows of a type were added, replaced or deleted since the cursor.
    Without a cursor, all ranges that hold data. Read each range again and replace your copy of it. A cursor
    from before a restore gets 410: discard your copy and start without one.
    """
    try:
        found, cursor, more = changes.page(query.person, query["cursor"])
    except changes.CursorExpired:
        problem = (
            "cursor is from before a restore, or for another user; discard your copy and start without one"
        )
        raise Refusal(410, problem) from None
    return Changes(found, ChangesCursor.of(cursor), more)


@endpoint("listBloodPressure", "Heart", **time_range(required=False), **paging(1_000, 5_000))
def blood_pressure(query: Query) -> BloodPressures:
    """List blood pressure readings.

    Oldest first. A systolic and a diastolic sample make one reading if they have the same source and instant.
    """
    found = pressure.readings(query.person, query.span, query.page)
    return BloodPressures(found, query["offset"] + len(found))
