"""A stored sample as the merge sees it, and what else the merge must know."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from ingest import feeds
from ingest.feeds import Feed, Form, forms
from ingest.merge.intervals import Interval
from ingest.merge.roundings import Rounding
from ingest.verdicts import LISTED, Verdict

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

# Values this close are the same. One feed rounds them, and another converts them to and fro.
TOLERANCE = 0.001


class Row(NamedTuple):
    """The columns of `models.Sample` that the merge needs. Times are in microseconds."""

    feed: Feed
    form: Form
    id: int
    uuid: bytes
    type_id: int
    start: int
    end: int
    value: float | None
    source_id: int = 0
    kind: int = 0
    imported_by_id: int | None = None
    verdict: int = Verdict.SHOWN
    deletion_id: int | None = None
    restored: bool | None = None
    delivery: int | None = None
    # The numbers in a bucket's metadata.
    figures: Mapping[str, float] = MappingProxyType({})

    @property
    def is_bucket(self) -> bool:
        return self.form in forms.BUCKETS

    @property
    def is_shown(self) -> bool:
        return self.verdict in LISTED

    @property
    def is_deleted(self) -> bool:
        return self.deletion_id is not None and not self.restored

    @property
    def is_on_the_phone(self) -> bool:
        return self.feed is feeds.PHONE and self.deletion_id is None and not self.restored

    @property
    def span(self) -> Interval:
        return self.start, self.end

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def middle(self) -> int:
        return (self.start + self.end) // 2

    @property
    def extremes(self) -> tuple[float, float]:
        """The lowest and highest reading of a bucket. Of any other row, its value twice."""
        value = self.value or 0
        return self.figures.get(forms.LOWEST, value), self.figures.get(forms.HIGHEST, value)

    @property
    def records(self) -> float:
        """How many records a bucket was made of, or 0 if its sender does not say."""
        return self.figures.get(forms.COUNT, 0)

    @property
    def has_spread(self) -> bool:
        """Whether it is known to stand for several readings."""
        return forms.LOWEST in self.figures


class Trace(NamedTuple):
    """What a tombstone knows beside its time. See `models.Tombstone`."""

    fingerprint: int | None
    spared: Collection[int]
    # For half of a blood pressure, the fingerprints of the other half's tombstones at that instant.
    other_halves: Collection[int | None]


@dataclass
class Facts:
    """About one type, and the rows that are being judged."""

    # The type's daily rule, and the person's zone.
    rule: str
    zone: str
    # Whether different sources' samples add up, as drinks do. Their steps may be the same steps.
    has_entries: bool = False
    # How people round the type's values.
    roundings: tuple[Rounding, ...] = ()
    # Plain names by source id, and the ids of the sources that the person has left out.
    source_names: Mapping[int, str] = field(default_factory=dict)
    left_out: Collection[int] = ()
    # By row id, what copies must agree in beyond times and value. None agrees with anything.
    details: Mapping[int, tuple[Any, ...]] = field(default_factory=dict)
    # By row id, the keys of the imported files that have it. Empty if one file has all such rows.
    files: Mapping[int, frozenset[int]] = field(default_factory=dict)
    # For each record that came several times under its own id, the rows of each version, oldest first.
    # They may lie outside the time that is being judged.
    versions: Sequence[list[list[Row]]] = ()
    # By deletion id, the highest sample id before the batch that deleted.
    after_ids: Mapping[int | None, int] = field(default_factory=dict)
    # The deletions that leave their copies alone.
    large: Collection[int | None] = ()
    # Deletions that have expired, as rows without a value, and their traces by those rows' ids.
    tombstones: list[Row] = field(default_factory=list)
    traces: dict[int, Trace] = field(default_factory=dict)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The items by their keys, each group in the order in which they came."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def is_close(value: float, other: float) -> bool:
    return value == other or abs(value - other) <= min(abs(value), abs(other)) * TOLERANCE
