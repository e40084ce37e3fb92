"""What the translators share: making samples, and counting the records that make none.

A reason for skipping is answered and stored in English. The console translates those that are marked.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from functools import lru_cache
from typing import Any, TypeVar

from django.utils.translation import gettext_noop

from ingest import catalog
from ingest.batch import SentSample, Skipped, Traits
from ingest.errors import Skip
from ingest.feeds import Feed, Form, forms
from ingest.feeds.uuids import uuid_for
from ingest.instants import DAY, SECOND, from_datetime
from ingest.metadata import entered_by_hand
from ingest.models import Kind
from ingest.models.fields import json_text
from ingest.senders import fields
from ingest.senders.fields import Item
from ingest.wire.samples import KINDS
from ingest.wire.values import storable

T = TypeVar("T")
# In one route, heart rate series, ECG or night.
MAX_POINTS = 200_000
_REMEMBERED_KEYS = 100_000


class Records:
    """For one body."""

    def __init__(self, sender: Feed, zone: str, skipped: Skipped) -> None:
        self.sender, self.zone, self.skipped = sender, zone, skipped
        self.traits = lru_cache(maxsize=1000)(self._traits)
        self.seen: Counter[int] = Counter()

    def each(
        self,
        holder: Item,
        name: str,
        translate: Callable[[Item], T],
        what: str = "",
        limit: int | None = None,
        known: Set[str] | None = None,
    ) -> Iterator[T]:
        """Translate each object of the array `holder[name]`. One that fails is counted as skipped.

        So is each field with a value that is not among the `known` ones.
        """
        try:
            items = fields.array(holder, name)
        except Skip as reason:
            self.skipped.add(what or name, str(reason))
            return
        if limit and len(items) > limit:
            too_many = gettext_noop("more than %(limit)s points") % {"limit": f"{limit:,}"}
            self.skipped.add(what or name, too_many, len(items))
            return
        yield from self.each_of(items, translate, what or name, known)

    def each_of(
        self, items: Iterable[Any], translate: Callable[[Item], T], what: str, known: Set[str] | None
    ) -> Iterator[T]:
        """The same for items that are in hand."""
        for item in items:
            try:
                if type(item) is not dict:
                    raise Skip(gettext_noop("a record is not an object"))
                translated = translate(item)
                if known and not item.keys() <= known:
                    self.skip_fields(what, item, known)
                yield translated
            except Skip as reason:
                self.skipped.add(what, str(reason))

    def skip_all(self, what: str, items: Any, reason: str, on_purpose: bool = False) -> None:
        if items:
            self.skipped.add(what, reason, len(items) if fields.is_array(items) else 1, on_purpose)

    def skip_fields(self, what: str, item: Item, known: Set[str]) -> None:
        for name in sorted(item.keys() - known):
            if item[name]:
                self.skipped.add_field(what, storable(name))

    def time(self, item: Item, name: str) -> int:
        return from_datetime(fields.moment(item, name, self.zone))

    def span(self, item: Item, start_name: str = "start", end_name: str = "end") -> tuple[int, int]:
        start = self.time(item, start_name)
        end = start if item.get(end_name) is None else self.time(item, end_name)
        if end < start:
            raise Skip(
                gettext_noop("%(field)s is before %(other)s") % {"field": end_name, "other": start_name}
            )
        return start, end

    def duration(self, item: Item, name: str, span: tuple[int, int]) -> float:
        """In seconds, and no longer than the span, if there is one."""
        whole = (span[1] - span[0]) / SECOND
        stated = fields.optional_number(item, name) or whole
        # The times may have been cut to whole seconds.
        return whole if stated < 0 or 0 < whole < stated - 1 else stated

    def numbered(self, *key: Hashable) -> tuple[Hashable, ...]:
        """A key for a record without an id. Two that are alike in one body are both kept."""
        if len(self.seen) > _REMEMBERED_KEYS:
            self.seen.clear()
        # Only its hash is kept, since a key can have a long text.
        hashed = hash(key)
        self.seen[hashed] += 1
        return *key, self.seen[hashed]

    def sample(
        self,
        identifier: str,
        span: tuple[int, int],
        value: float | None,
        key: Hashable,
        *,
        form: Form = Form.SAMPLE,
        source: str = "",
        unit: str | None = None,
        kind: Kind = Kind.QUANTITY,
        metadata: dict[str, Any] | None = None,
        **more: Any,
    ) -> SentSample:
        """`key` names it within its type and sender. `unit` and `kind` are for unknown types."""
        if form not in forms.WITH_TRUE_TIMES and span[1] - span[0] > 2 * DAY:
            raise Skip(gettext_noop("a total of more than two days cannot be divided among its days"))
        keys, by_hand = tuple(metadata or ()), bool(metadata and entered_by_hand(metadata))
        return SentSample(
            uuid_for(self.sender, form, (identifier, key)),
            *span,
            value,
            self.traits(identifier, kind, unit, source[:500], keys, by_hand, form),
            json_text(list(metadata.values())) if metadata else None,
            **more,
        )

    def _traits(
        self,
        identifier: str,
        kind: Kind,
        unit: str | None,
        source: str,
        keys: tuple[str, ...],
        by_hand: bool,
        form: Form,
    ) -> Traits:
        entry = catalog.entries().get(identifier)
        kind = Kind.CATEGORY if catalog.labels(identifier) else kind
        return Traits(
            type=identifier,
            kind=KINDS[entry.kind] if entry else kind,
            unit=entry.unit if entry else unit,
            source_name=source or self.sender.label,
            metadata_keys=json_text(keys) if keys else None,
            user_entered=by_hand,
            feed=self.sender,
            form=form,
        )


def category_value(identifier: str, label: str) -> int:
    """The number of a label such as "Mild", in any case."""
    for value, known in catalog.labels(identifier).items():
        if fields.plain(label) == known.lower():
            return value
    labels = ", ".join(catalog.labels(identifier).values())
    raise Skip(gettext_noop("value is not one of: %(values)s") % {"values": labels})
