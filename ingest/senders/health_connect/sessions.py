"""Nights, workouts, and the records whose value is a code."""

from typing import Any

from django.utils.translation import gettext_noop

from ingest import catalog
from ingest.batch import Record, SentSample
from ingest.catalog import IN_BED, UNSPECIFIED
from ingest.errors import Skip
from ingest.feeds import Form
from ingest.feeds.health_connect_types import TABLE, identifier_of, label_of
from ingest.instants import DAY, SECOND
from ingest.metadata import DETECTED
from ingest.senders import fields
from ingest.senders.activities import activity
from ingest.senders.fields import Item
from ingest.senders.health_connect.samples import app_of, sample, span_of, with_id
from ingest.senders.records import MAX_POINTS, Records, category_value
from ingest.wire import lines
from ingest.wire.samples import workout_detail


def category(records: Records, rule: dict[str, Any], item: Item) -> Record:
    identifier, value = identifier_of(rule), 0
    if "field" in rule:
        label = _look_up(rule["labels"], item.get(rule["field"], "unknown"))
        if not label:
            raise Skip(gettext_noop("%(field)s is not known") % {"field": rule["field"]})
        value = category_value(identifier, label)
    return [sample(records, identifier, item, span_of(records, item), value)]


def sleep(records: Records, item: Item) -> Record:
    """The session is the time in bed or, if it has no stages, the time asleep."""
    app = app_of(item)

    def part(span: tuple[int, int], stage: int) -> SentSample:
        key = span, stage, app
        return records.sample(
            catalog.SLEEP, span, stage, key, form=Form.SESSION, source=app, metadata=with_id(item)
        )

    def stage(one: Item) -> SentSample:
        label = _look_up(fields.table(TABLE)["stages"], one.get("stage"))
        if not label:
            raise Skip(gettext_noop("stage is missing or not known"))
        return part(span_of(records, one), category_value(catalog.SLEEP, label))

    end, seconds = records.time(item, "session_end_time"), fields.number(item, "duration_seconds")
    if not 0 < seconds <= DAY / SECOND:
        raise Skip(gettext_noop("duration_seconds is not between 0 and a day"))
    stages = list(records.each(item, "stages", stage, "sleep stages", MAX_POINTS))
    return [part((end - round(seconds * SECOND), end), IN_BED if stages else UNSPECIFIED), *stages]


def workout(records: Records, item: Item) -> Record:
    span, app, title = span_of(records, item), app_of(item), fields.text(item, "title")
    written = fields.text(item, "type") or f"{fields.number(item, 'type'):g}"
    steps = fields.optional_number(item, "steps")
    line = lines.Workout(
        activity(fields.table(TABLE)["exercises"].get(written, written)),
        records.duration(item, "duration_seconds", span),
        total_distance_meters=fields.optional_number(item, "distance_meters") or None,
        statistics_detail={catalog.STEPS: lines.Statistics(sum=steps)} if steps else None,
    )
    metadata = with_id(item)
    if title:
        metadata["Name"] = title
    method = fields.inner(item, "metadata").get("recording_method")
    if method == "automatically_recorded":
        metadata[DETECTED] = True
    elif method == "manual_entry":
        metadata["HKWasUserEntered"] = True
    made = records.sample(
        catalog.WORKOUT,
        span,
        None,
        (span[0], app, line.activity_type),
        form=Form.SESSION,
        source=app,
        metadata=metadata,
        detail=workout_detail(line),
    )
    return [
        made,
        *distance(records, line.activity_type, span, line.total_distance_meters, app, with_id(item)),
    ]


def distance(
    records: Records,
    sport: str,
    span: tuple[int, int],
    metres: float | None,
    app: str,
    metadata: dict[str, Any],
) -> Record:
    """Where the app sends only totals, this alone says how much of the day's distance was not walked."""
    if not metres or metres < 0 or sport not in catalog.SPORT_DISTANCES:
        return []
    key = "workout", span[0], app or records.sender.label
    return [
        records.sample(
            catalog.SPORT_DISTANCES[sport],
            span,
            metres,
            key,
            form=Form.SESSION,
            source=app,
            metadata=metadata,
        )
    ]


def _look_up(table: dict[str, list[str]], written: Any) -> str | None:
    """A code comes as a number, as a number in a string, or as a word."""
    word = fields.plain(str(written)) if type(written) in (str, int) else ""
    word = word.removeprefix("stage type ").removeprefix("flow ").removeprefix("appearance ")
    return label_of(table, word)
