"""Arrays of measurements. Only its shape says whether an item is a record, a total or a bucket."""

from collections.abc import Iterator
from contextlib import suppress

from django.utils.translation import gettext_noop

from accounts.zones import zone_names
from ingest.batch import Record, SentSample
from ingest.errors import Skip
from ingest.feeds import Form, forms
from ingest.feeds.health_connect_types import TABLE, keys_of, type_and_conversion
from ingest.instants import DAY, HOUR, MINUTE, local_day, midnight
from ingest.senders import fields
from ingest.senders.fields import Item
from ingest.senders.health_connect.samples import app_of, id_of, sample, span_of
from ingest.senders.records import Records


def of_array(records: Records, body: Item, name: str) -> Iterator[Record]:
    """The oldest total is counted only from where the app began to read, which may be after its start."""
    oldest = None
    for item in body[name] if fields.is_array(body[name]) else ():
        with suppress(Skip):
            start = span_of(records, item)[0] if type(item) is dict else None
            oldest = min(filter(None, (oldest, start)), default=None)
    known = fields.known(TABLE, "quantities") | fields.known(TABLE, name) | keys_of(name).keys()
    for record in records.each(body, name, _Items(records, body, name).translate, known=known):
        for one in record:
            one.maybe_partial = one.start == oldest and one.traits.form in forms.BUCKETS
        yield record


def daily_total(records: Records, item: Item) -> Record:
    day = fields.moment(item, "date", records.zone).toordinal()
    span, found = (midnight(day, records.zone), midnight(day + 1, records.zone)), []
    for key, pair in fields.table(TABLE)["daily_totals"].items():
        identifier, convert = type_and_conversion(*pair)
        if (value := fields.optional_number(item, key)) is not None:
            found.append(records.sample(identifier, span, convert(value), day, form=Form.DAY_TOTAL))
    return found


class _Items:
    def __init__(self, records: Records, body: Item, name: str) -> None:
        self.records, self.name, self.keys = records, name, keys_of(name)
        zone = fields.text(body, "timezone")
        self.own_zone = zone if zone in zone_names() else records.zone
        # The span of the last total.
        self.previous = 0, 0

    def translate(self, item: Item) -> Record:
        span = span_of(self.records, item)
        if bucket := self._bucket(item, span):
            return [bucket]
        values: dict[str, float] = {}
        for key in (key for key in item if key in self.keys and item[key] is not None):
            identifier, convert = self.keys[key]
            values.setdefault(identifier, convert(fields.number(item, key)))
        if not values:
            raise Skip(_are_missing(*fields.table(TABLE)["quantities"][self.name]))
        if not self._is_total(item, span):
            return [
                sample(self.records, identifier, item, span, value) for identifier, value in values.items()
            ]
        # The end of today's total moves with each delivery.
        name = span if span[1] - span[0] <= HOUR else span[0]
        # Otherwise it would count on yesterday until its middle had passed midnight at home.
        counted = (span[0], span[0] + DAY) if self._is_today_abroad(span) else span
        self.previous = span
        return [
            self.records.sample(one, counted, value, name, form=Form.INTERVAL)
            for one, value in values.items()
        ]

    def _bucket(self, item: Item, span: tuple[int, int]) -> SentSample | None:
        """Its keys are "total", or "avg", "min" and "max". Skin temperature adds "_delta_celsius"."""
        key, (identifier, convert) = next(iter(self.keys.items()))
        value_key = next((one for one in ("total", "avg", f"avg_{key}") if item.get(one) is not None), None)
        if not value_key:
            return None
        low, high = (
            fields.optional_number(item, end + value_key.removeprefix("avg")) for end in ("min", "max")
        )
        figures = (
            {} if low is None or high is None else {forms.LOWEST: convert(low), forms.HIGHEST: convert(high)}
        )
        if count := fields.optional_number(item, "sample_count"):
            figures[forms.COUNT] = count
        # HC Webhook gives only a start. The length is a setting, and a minute is the shortest.
        name, span = ((span, count), span) if span[1] > span[0] else (span[0], (span[0], span[0] + MINUTE))
        value = convert(fields.number(item, value_key))
        return self.records.sample(
            identifier, span, value, name, form=Form.INTERVAL, source=app_of(item), metadata=figures
        )

    def _is_total(self, item: Item, span: tuple[int, int]) -> bool:
        """A total names no app, and overlaps no other. Old versions named no app on records either."""
        start, end = span
        if app_of(item) or id_of(item) or (start < self.previous[1] and self.previous[0] < end):
            return False
        if self.name in fields.table(TABLE)["only_daily_totals"]:
            is_day = end - start >= DAY - HOUR or self.previous[1] == start
            return end > start and (is_day or _is_midnight(start, self.own_zone))
        return self.name in fields.table(TABLE)["totals"]

    def _is_today_abroad(self, span: tuple[int, int]) -> bool:
        start, end = span
        if not HOUR < end - start < DAY - HOUR or _is_midnight(start, self.records.zone):
            return False
        return self.previous == (start - DAY, start) or _is_midnight(start, self.own_zone)


def _is_midnight(instant: int, zone: str) -> bool:
    return instant == midnight(local_day(instant, zone), zone)


def _are_missing(field: str, *others: str) -> str:
    if others:
        names = {"field": field, "other": " or ".join(others)}
        return gettext_noop("%(field)s or %(other)s is missing") % names
    return gettext_noop("%(field)s is missing") % {"field": field}
