"""Makes samples of catalog types, and gathers them into slices."""

from collections.abc import Generator, Iterable
from functools import lru_cache
from typing import Any

from ingest import catalog
from ingest.batch import NewSample, Traits
from ingest.feeds import Feed, Form
from ingest.files.errors import BadExport
from ingest.files.slices import Slice
from ingest.files.uuids import new_uuids
from ingest.metadata import entered_by_hand
from ingest.models.fields import json_text
from ingest.wire.samples import KINDS


class Slicer:
    """For one file."""

    def __init__(self, feed: Feed) -> None:
        self.feed = feed
        self.part = Slice()
        self.uuids = new_uuids()
        self.traits = lru_cache(maxsize=1000)(self._traits)
        # How much of the file has been read, from 0 to 1.
        self.done = 0.0

    def sample(
        self,
        identifier: str,
        span: tuple[int, int],
        value: float | None,
        source: str,
        metadata: dict[str, Any] | None = None,
        form: Form = Form.SAMPLE,
    ) -> NewSample:
        """`value` is in the catalog's unit."""
        keys: tuple[str, ...] = ()
        values, by_hand = None, False
        if metadata:
            keys, values = tuple(metadata), json_text(list(metadata.values()))
            by_hand = entered_by_hand(metadata)
        traits = self.traits(identifier, source, keys, by_hand, form)
        return NewSample(next(self.uuids), *span, value, traits, values)

    def skip(self, subject: str, reason: str, rows: int = 1) -> None:
        if rows:
            self.part.skipped[subject, reason] += rows

    def slices(self, records: Iterable[list[NewSample]]) -> Generator[Slice, None, None]:
        """The samples of one record, such as both halves of a blood pressure, stay in one slice."""
        try:
            for record in records:
                self.part.samples += record
                if self.part.is_full():
                    yield self._take()
        except BadExport:
            yield self._take()
            raise
        self.done = 1
        yield self._take()

    def _take(self) -> Slice:
        full, self.part = self.part, Slice()
        full.done = self.done
        return full

    def _traits(
        self, identifier: str, source: str, keys: tuple[str, ...], by_hand: bool, form: Form
    ) -> Traits:
        entry = catalog.entries()[identifier]
        return Traits(
            type=identifier,
            kind=KINDS[entry.kind],
            unit=entry.unit,
            source_name=source,
            metadata_keys=json_text(keys) if keys else None,
            user_entered=by_hand,
            feed=self.feed,
            form=form,
        )
