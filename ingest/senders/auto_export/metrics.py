"""The `metrics` array. Each has a name, a unit and points."""

from collections.abc import Hashable, Iterator, Set
from contextlib import suppress
from functools import partial
from typing import Any

from django.utils.translation import gettext_noop
from msgspec import to_builtins

from ingest import catalog
from ingest.batch import Record, SentSample
from ingest.catalog import names, units
from ingest.errors import Skip
from ingest.feeds import Form, forms
from ingest.feeds.uuids import uuid_for
from ingest.instants import HOUR, MINUTE, SECOND, from_datetime
from ingest.senders import fields
from ingest.senders.auto_export import grouping, sleep
from ingest.senders.auto_export.entries import source_of
from ingest.senders.auto_export.points import Point
from ingest.senders.auto_export.usual import Quantities
from ingest.senders.fields import Item
from ingest.senders.pieces import Array, shaped
from ingest.senders.records import Records

STAND = f"{catalog.CATEGORY}AppleStandHour"
MINDFUL = f"{catalog.CATEGORY}MindfulSession"
SEX = f"{catalog.CATEGORY}SexualActivity"
_SEX_COUNTS = ("Unspecified", "Protection Used", "Protection Not Used", "qty")
_NOTES = ("mealTime", "reason")


def metric(records: Records, aggregation: str, item: Item) -> Iterator[Record]:
    name, unit, points = fields.text(item, "name"), fields.text(item, "units"), fields.array(item, "data")
    try:
        return _translated(records, aggregation, name, unit, points)
    except Skip as reason:
        records.skip_all(name or "metrics", points, str(reason))
        return iter(())


def identifier_of(name: str) -> str:
    """Most are the identifier in snake case, or that without the "dietary" of a nutrient."""
    if short := fields.table("auto-export")["metrics"].get(name):
        return short if short.startswith("HK") else catalog.QUANTITY + short
    for prefix in ("", "dietary "):
        for identifier in names.matching(prefix + name):
            if identifier.startswith(catalog.QUANTITY):
                return identifier
    if not name:
        raise Skip(gettext_noop("name is missing"))
    # The app never sends it again, so it is kept as a type outside the catalog.
    return name[:200]


def _translated(records: Records, aggregation: str, name: str, unit: str, points: Array) -> Iterator[Record]:
    """Raises Skip at once if the whole metric cannot be used."""
    identifier = identifier_of(name)
    known = fields.known("auto-export", "sleep" if name == "sleep_analysis" else "point")
    each = partial(records.each_of, points, what=name, known=known)
    if identifier == catalog.SLEEP:
        return each(partial(sleep.point, records, unit))
    entry = catalog.entries().get(identifier)
    if entry and entry.kind not in ("quantity", "category"):
        raise Skip(gettext_noop("this type is more than one value"))
    grouped = grouping.of(
        points,
        aggregation,
        records.zone,
        once_a_day=name in fields.table("auto-export")["once_a_day"],
        every_day=bool(entry and entry.chart == "daily"),
    )
    own = _Points(records, identifier, unit, grouped)
    if identifier in (STAND, SEX):
        return each(own.stand_hours if identifier == STAND else own.sexual_activity)
    if catalog.labels(identifier):
        return each(partial(own.timed_event, units.conversion(unit, "s") or float))
    convert = units.from_written(identifier, unit) if entry else float
    if name == "blood_pressure":
        return each(partial(own.pressure, convert))
    return own.quantities(convert, points, name, known)


class _Points:
    """Translates the points of one metric."""

    def __init__(self, records: Records, identifier: str, unit: str, grouped: grouping.Grouping) -> None:
        self.records, self.identifier, self.unit, self.grouped = records, identifier, unit, grouped
        entry = catalog.entries().get(identifier)
        has_entries = entry is not None and catalog.has_entries(identifier, entry.daily)
        # Another app may have an entry at the same time, so the source is then part of a bucket's key.
        self.is_named_by_source = has_entries and grouped.is_inferred

    def quantities(
        self, convert: units.Conversion, points: Array, name: str, known: Set[str]
    ) -> Iterator[Record]:
        """The usual points are translated together. Any other point has its neighbours go one by one too."""
        usual = Quantities(self.records, self.identifier, self.unit, self.grouped, convert)
        for some in shaped(points, Point):
            samples = None
            if some and type(some[0]) is Point and not self.is_named_by_source:
                with suppress(Skip):
                    samples = usual.samples(some)
            if samples:
                yield from [[sample] for sample in samples]
            else:
                items = [to_builtins(item) if type(item) is Point else item for item in some]
                yield from self.records.each_of(items, partial(self.quantity, convert), name, known)

    def quantity(self, convert: units.Conversion, point: Item) -> Record:
        value = convert(fields.number(point, "Avg" if point.get("Avg") is not None else "qty"))
        metadata: dict[str, Any] = {key: fields.text(point, key) for key in _NOTES if point.get(key)}
        if point.get("Min") is not None and point.get("Max") is not None:
            low, high = convert(fields.number(point, "Min")), convert(fields.number(point, "Max"))
            metadata |= {forms.LOWEST: low, forms.HIGHEST: high} if low != high else {}
        return [self._sample(self.identifier, point, value, metadata)]

    def pressure(self, convert: units.Conversion, point: Item) -> Record:
        halves = {catalog.SYSTOLIC: "systolic", catalog.DIASTOLIC: "diastolic"}
        values = {identifier: convert(fields.number(point, name)) for identifier, name in halves.items()}
        return [self._sample(identifier, point, value) for identifier, value in values.items()]

    def stand_hours(self, point: Item) -> Record:
        hours = fields.number(point, "qty")
        if self.grouped.length > HOUR:
            return [self._sample(STAND, point, 0, {forms.AMOUNT: hours})]
        start = fields.moment(point, "date", self.records.zone).replace(minute=0, second=0, microsecond=0)
        span = from_datetime(start), from_datetime(start) + HOUR
        return [self.records.sample(STAND, span, 0, span[0], source=source_of(point))] if hours > 0 else []

    def sexual_activity(self, point: Item) -> Record:
        times = sum(fields.optional_number(point, name) or 0.0 for name in _SEX_COUNTS)
        return [self._sample(SEX, point, 0, {forms.AMOUNT: times})]

    def timed_event(self, to_seconds: units.Conversion, point: Item) -> Record:
        """Its `qty` is how long it took."""
        seconds = to_seconds(fields.number(point, "qty"))
        if not 0 <= seconds <= 86_400:
            raise Skip(gettext_noop("qty is negative or longer than a day"))
        if self.grouped.form == Form.POINT:
            start = self.records.time(point, "date")
            span, source = (start, start + round(seconds * SECOND)), source_of(point)
            return [self.records.sample(self.identifier, span, 0, (start, source), source=source)]
        if self.identifier != MINDFUL and self.grouped.form == Form.INTERVAL and self.grouped.length > MINUTE:
            raise Skip(gettext_noop("its total time does not say how often; set Time Grouping to minutes"))
        amount = seconds / 60 if self.identifier == MINDFUL else 1.0
        return [self._sample(self.identifier, point, 0, {forms.AMOUNT: amount})]

    def _sample(
        self, identifier: str, point: Item, value: float, metadata: dict[str, Any] | None = None
    ) -> SentSample:
        records, form, source = self.records, self.grouped.form, source_of(point)
        date = fields.moment(point, "date", records.zone)
        [(start, end, bucket)] = self.grouped.places([date], records.zone)
        span = start, end
        key, former_uuids = self._key(identifier, start, bucket, source)
        if form == Form.POINT and point.get("start") and point.get("end") and not metadata:
            form, span = Form.SAMPLE, records.span(point)
        sample = records.sample(
            identifier, span, value, key, form=form, source=source, unit=self.unit or None, metadata=metadata
        )
        sample.former_uuids = former_uuids
        return sample

    def _key(
        self, identifier: str, start: int, bucket: Hashable, source: str
    ) -> tuple[Hashable, tuple[bytes, ...]]:
        """What names a point, and the UUIDs that it may be stored under from before."""
        if self.grouped.form == Form.POINT:
            return self.records.numbered(identifier, start, source), ()
        if self.is_named_by_source:
            # A later version that names more sources is then a row of its own, which revises this one.
            return (bucket, source), (uuid_for(self.records.sender, self.grouped.form, (identifier, bucket)),)
        return bucket, ()
