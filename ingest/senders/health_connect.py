"""Android's Health Connect, as the apps HC Webhook and Life Dashboard send it. Its units are fixed."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from accounts.zones import zone_names
from ingest import catalog, feeds, units
from ingest.batch import Record, SentSample
from ingest.catalog import IN_BED, UNSPECIFIED
from ingest.errors import Skip
from ingest.feeds import Form
from ingest.instants import DAY, HOUR, MINUTE, SECOND, local_day, midnight
from ingest.senders import fields
from ingest.senders.activities import activity
from ingest.senders.fields import Item
from ingest.senders.records import MAX_POINTS, Records, category_value
from ingest.wire import lines
from ingest.wire.samples import workout_detail

# All the readings of one such record have its id.
_SERIES = (catalog.HEART_RATE, "HealthConnectSkinTemperatureChange")


def is_recognised(body: object) -> bool:
    table = fields.table("health-connect")
    known = {
        "app_version",
        "timestamp",
        "test",
        "sleep",
        "exercise",
        *table["quantities"],
        *table["categories"],
    }
    return type(body) is dict and not known.isdisjoint(body) and not {"type", "value"} <= body.keys()


def translate(body: Item, records: Records) -> Iterator[Record]:
    table = fields.table("health-connect")
    for name, items in body.items():
        if name in table["totals"]:
            yield from _totals(records, body, name)
        elif name in table["quantities"]:
            yield from _oldest_in_doubt(records, body, name, partial(_quantities, records, name))
        elif name in table["categories"]:
            yield from records.each(body, name, partial(_category, records, table["categories"][name]))
        elif name == "sleep":
            yield from records.each(body, name, partial(_sleep, records))
        elif name == "exercise":
            yield from records.each(body, name, partial(_workout, records))
        elif fields.is_array(items):
            reason = "deletions are not applied" if name == "deleted" else "this kind of data is not stored"
            records.skip_all(name, items, reason)


def _totals(records: Records, body: Item, name: str) -> Iterator[Record]:
    """Without an app of origin, a record is the total of all apps from its start, and its end may move."""
    previous = (0, 0)

    def translate_one(item: Item) -> Record:
        nonlocal previous
        span = _span(records, item)
        # Totals never overlap. These are the records of two apps, from a version that did not name them.
        if _app(item) or (span[0] < previous[1] and previous[0] < span[1]):
            return _quantities(records, name, item)
        record = _quantities(records, name, item, Form.INTERVAL)
        if _is_today_abroad(records, body, span, previous):
            # Otherwise it would count on yesterday until its middle had passed midnight at home.
            record[0].end = span[0] + DAY
        previous = span
        return record

    return _oldest_in_doubt(records, body, name, translate_one)


def _is_today_abroad(records: Records, body: Item, span: tuple[int, int], previous: tuple[int, int]) -> bool:
    start, end = span
    if not HOUR < end - start < DAY - HOUR or _is_midnight(start, records.zone):
        return False
    zone = fields.text(body, "timezone")
    return previous == (start - DAY, start) or (zone in zone_names() and _is_midnight(start, zone))


def _is_midnight(instant: int, zone: str) -> bool:
    return instant == midnight(local_day(instant, zone), zone)


def _oldest_in_doubt(
    records: Records, body: Item, name: str, translate_one: Callable[[Item], Record]
) -> Iterator[Record]:
    """The oldest bucket is counted only from where the app began to read, which may be after its start."""
    oldest = None
    for item in body[name] if fields.is_array(body[name]) else ():
        with suppress(Skip):
            start = _span(records, item)[0] if type(item) is dict else None
            oldest = min(filter(None, (oldest, start)), default=None)
    for record in records.each(body, name, translate_one):
        for sample in record:
            sample.maybe_partial = sample.start == oldest and feeds.is_bucket(sample.uuid)
        yield record


def _quantities(records: Records, name: str, item: Item, form: Form = Form.SAMPLE) -> Record:
    span, found = _span(records, item), {}
    for key, (short, unit) in fields.table("health-connect")["quantities"][name].items():
        identifier = short if short in catalog.entries() else catalog.QUANTITY + short
        # A bucket's keys are "avg" or, for skin temperature, "avg_delta_celsius".
        suffix = next((suffix for suffix in ("", f"_{key}") if item.get(f"avg{suffix}") is not None), None)
        if identifier in found or (item.get(key) is None and suffix is None):
            continue
        convert = units.from_written(identifier, unit)
        if suffix is None:
            found[identifier] = _sample(
                records, identifier, item, span, convert(fields.number(item, key)), form
            )
            continue
        mean = convert(fields.number(item, f"avg{suffix}"))
        low, high = (fields.optional_number(item, end + suffix) for end in ("min", "max"))
        extremes = (
            {feeds.LOWEST: convert(low), feeds.HIGHEST: convert(high)}
            if low is not None and high is not None
            else None
        )
        # Its length is a setting that the body does not state. This is the shortest.
        minute = span[0], span[0] + MINUTE
        found[identifier] = _sample(records, identifier, item, minute, mean, Form.INTERVAL, extremes)
    if not found:
        raise Skip(f"{' or '.join(fields.table('health-connect')['quantities'][name])} is missing")
    return list(found.values())


def _category(records: Records, rule: dict[str, Any], item: Item) -> Record:
    identifier, value = catalog.CATEGORY + rule["type"], 0
    if "field" in rule:
        label = _look_up(rule["labels"], item.get(rule["field"]))
        if not label:
            raise Skip(f"{rule['field']} is missing or not known")
        value = category_value(identifier, label)
    return [_sample(records, identifier, item, _span(records, item), value)]


def _sample(
    records: Records,
    identifier: str,
    item: Item,
    span: tuple[int, int],
    value: float,
    form: Form = Form.SAMPLE,
    metadata: dict[str, Any] | None = None,
) -> SentSample:
    about, app = fields.inner(item, "metadata"), _app(item)
    if form == Form.INTERVAL:
        # The end of today's total moves with each delivery.
        name = span if span[1] - span[0] <= HOUR else span[0]
        return records.sample(identifier, span, value, name, form=form, source=app, metadata=metadata)
    by_hand = {"HKWasUserEntered": True} if about.get("recording_method") == "manual_entry" else None
    key = records.numbered(identifier, span[0], app)
    sample = records.sample(identifier, span, value, key, source=app, metadata=by_hand)
    if own_id := fields.text(about, "id"):
        key = identifier, own_id, span[0] if identifier in _SERIES else None
        sample.former_uuid, sample.uuid = sample.uuid, feeds.uuid_for(records.sender, Form.SAMPLE, key)
    return sample


def _sleep(records: Records, item: Item) -> Record:
    """The session is the time in bed or, if it has no stages, the time asleep."""

    def sample(span: tuple[int, int], stage: int) -> SentSample:
        key = span, stage, _app(item)
        return records.sample(catalog.SLEEP, span, stage, key, form=Form.SESSION, source=_app(item))

    def stage(one: Item) -> SentSample:
        label = _look_up(fields.table("health-connect")["stages"], one.get("stage"))
        if not label:
            raise Skip("stage is missing or not known")
        return sample(_span(records, one), category_value(catalog.SLEEP, label))

    end, seconds = records.time(item, "session_end_time"), fields.number(item, "duration_seconds")
    if not 0 < seconds <= DAY / SECOND:
        raise Skip("duration_seconds is not between 0 and a day")
    stages = list(records.each(item, "stages", stage, "sleep stages", MAX_POINTS))
    return [sample((end - round(seconds * SECOND), end), IN_BED if stages else UNSPECIFIED), *stages]


def _workout(records: Records, item: Item) -> Record:
    start, end = span = _span(records, item)
    written = fields.text(item, "type") or f"{fields.number(item, 'type'):g}"
    steps = fields.optional_number(item, "steps")
    line = lines.Workout(
        activity(fields.table("health-connect")["exercises"].get(written, written)),
        fields.optional_number(item, "duration_seconds") or (end - start) / SECOND,
        total_distance_meters=fields.optional_number(item, "distance_meters") or None,
        statistics_detail={catalog.STEPS: lines.Statistics(sum=steps)} if steps else None,
    )
    return [
        records.sample(
            catalog.WORKOUT,
            span,
            None,
            (start, _app(item), line.activity_type),
            form=Form.SESSION,
            source=_app(item),
            metadata={"Name": fields.text(item, "title")} if fields.text(item, "title") else None,
            detail=workout_detail(line),
        )
    ]


def _look_up(table: dict[str, list[str]], written: Any) -> str | None:
    """A code comes as a number, as a number in a string, or as a word."""
    word = fields.plain(str(written)) if type(written) in (str, int) else ""
    word = word.removeprefix("stage type ").removeprefix("flow ")
    return next((label for label, words in table.items() if word in words), None)


def _span(records: Records, item: Item) -> tuple[int, int]:
    return records.span(item, "start_time" if "start_time" in item else "time", "end_time")


def _app(item: Item) -> str:
    return fields.text(fields.inner(item, "metadata"), "data_origin") or fields.text(item, "source")
