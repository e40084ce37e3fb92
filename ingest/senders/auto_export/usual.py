"""Translates the usual points of a metric, hundreds at a time. They become what they would one by one."""

from collections.abc import Hashable, Sequence
from functools import cache

from ingest.batch import SentSample, Traits
from ingest.catalog.units import Conversion
from ingest.errors import Skip
from ingest.feeds import Form, forms
from ingest.feeds.uuids import uuids_for
from ingest.models import Kind
from ingest.models.fields import json_text
from ingest.senders import fields
from ingest.senders.auto_export.grouping import Grouping
from ingest.senders.auto_export.points import Point
from ingest.senders.records import Records
from ingest.wire.values import storable


class Quantities:
    """For one metric."""

    def __init__(
        self, records: Records, identifier: str, unit: str, grouped: Grouping, convert: Conversion
    ) -> None:
        self.records, self.identifier, self.unit = records, identifier, unit
        self.grouped, self.convert = grouped, convert

    def samples(self, points: Sequence[Point]) -> list[SentSample]:
        """Raises Skip, before any point has been numbered, if one of them cannot be used."""
        zone, form = self.records.zone, self.grouped.form
        values, extremes = self._values(points), self._extremes(points)
        places = self.grouped.places([fields.moment_from(point.date, "date", zone) for point in points], zone)

        if form == Form.POINT:
            keys = [self._numbered(point, start) for point, (start, _, _) in zip(points, places, strict=True)]
        else:
            keys = [bucket for _, _, bucket in places]
        uuids = uuids_for(self.records.sender, form, [(self.identifier, key) for key in keys])

        traits = cache(self._traits)
        columns = zip(points, uuids, places, values, extremes, strict=True)
        return [
            SentSample(uuid, start, end, value, traits(point.source, metadata is not None), metadata)
            for point, uuid, (start, end, _), value, metadata in columns
        ]

    def _values(self, points: Sequence[Point]) -> list[float]:
        values = []
        for point in points:
            written = point.qty if point.mean is None else point.mean
            if written is None:
                raise Skip("qty is missing")
            values.append(self.convert(written))
        return values

    def _extremes(self, points: Sequence[Point]) -> list[str | None]:
        """Each point's metadata: its lowest and highest reading, if they differ."""
        extremes: list[str | None] = [None] * len(points)
        for index, point in enumerate(points):
            if point.lowest is not None and point.highest is not None:
                low, high = self.convert(point.lowest), self.convert(point.highest)
                if low != high:
                    extremes[index] = json_text([low, high])
        return extremes

    def _numbered(self, point: Point, start: int) -> Hashable:
        return self.records.numbered(self.identifier, start, storable(point.source.strip()))

    def _traits(self, source: str, has_extremes: bool) -> Traits:
        keys = (forms.LOWEST, forms.HIGHEST) if has_extremes else ()
        name, unit = storable(source.strip())[:500], self.unit or None
        return self.records.traits(self.identifier, Kind.QUANTITY, unit, name, keys, False, self.grouped.form)
