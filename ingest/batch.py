"""The typed batch: what every input is turned into for the write path."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple
from uuid import UUID

from django.utils.translation import gettext_noop
from msgspec import Struct

from ingest import feeds
from ingest.feeds import Feed, Form
from ingest.fhir import Resource
from ingest.models import Kind


class Context(NamedTuple):
    time_zone: str
    utc_offset_s: int
    source: str
    confidence: str
    tzdb_version: str | None


@dataclass(eq=False, slots=True)
class Traits:
    """The fields that many samples have in common.

    Those samples share one Traits object, so its ids are looked up only once.
    """

    type: str
    kind: Kind
    unit: str | None = None
    source_name: str | None = None
    bundle_id: str | None = None
    source_version: str | None = None
    device: str | None = None
    start_context: Context | None = None
    end_context: Context | None = None
    metadata_keys: str | None = None
    user_entered: bool = False
    feed: Feed = feeds.PHONE
    form: Form = Form.SAMPLE
    restored: bool = False
    delivery: int | None = None
    # Set by a takeout: the keys of the imported files that have these samples.
    files: tuple[int, ...] = ()

    @property
    def imported(self) -> bool:
        return self.feed is not feeds.PHONE


class NewSample(Struct, gc=False):
    uuid: bytes
    start: int
    end: int
    value: float | None
    traits: Traits
    metadata_values: str | None = None
    # The fields of the kind's detail model.
    detail: dict[str, Any] | None = None
    # Set by a takeout: UUIDs of other exports' samples that are equal to this one, but are not the same.
    distinct_from: frozenset[bytes] = frozenset()


class SentSample(NewSample):
    """A sample from a sender. It replaces the one that has its UUID."""

    # It may cover only a part of its interval, so it must not lower what is stored.
    maybe_partial: bool = False
    # Its time is merely when it arrived.
    undated: bool = False
    # The UUIDs that it may be stored under, from when its key was made in another way.
    former_uuids: Sequence[bytes] = ()
    # A workout's points, as in NewRoute and NewSeries.
    route: Sequence[tuple[Any, ...]] = ()
    heart_rate: Sequence[tuple[int, float, None]] = ()


# The samples that one entry of a sender's body becomes. They are stored in the same transaction.
Record = list[SentSample]


class Removal(NamedTuple):
    """A record that a sender says was deleted."""

    record_id: str
    # The types that it may have samples of, and the UUIDs of those that follow from its id alone.
    types: Sequence[str]
    uuids: Sequence[bytes]


class Skipped:
    """How many records and fields were left out, by what they were and why."""

    MAX_REASONS = 100

    def __init__(self) -> None:
        self.records = 0
        self.counts: Counter[tuple[str, str, bool]] = Counter()

    def add(self, what: str, reason: str, records: int = 1, on_purpose: bool = False) -> None:
        self.records += records
        self._count(what, reason, records, on_purpose)

    def add_field(self, what: str, name: str, count: int = 1) -> None:
        self._count(f"{what[:50]}: {name[:48]}", gettext_noop("this field is not stored"), count, True)

    def lines(self) -> list[dict[str, Any]]:
        """What went wrong comes first."""
        return [
            {"what": what, "reason": reason, "count": count} | ({"onPurpose": True} if on_purpose else {})
            for (what, reason, on_purpose), count in sorted(self.counts.items(), key=lambda item: item[0][2])
        ]

    def _count(self, what: str, reason: str, count: int, on_purpose: bool) -> None:
        key = what[:100], reason[:200], on_purpose
        has_room = key in self.counts or len(self.counts) < self.MAX_REASONS
        self.counts[key if has_room else ("others", gettext_noop("further reasons"), on_purpose)] += count


class NewRoute(NamedTuple):
    workout: bytes
    # Time, latitude, longitude, altitude, both accuracies, speed, course, context.
    points: list[tuple[Any, ...]]
    imported: bool = False


class NewSeries(NamedTuple):
    workout: bytes
    type: str
    unit: str | None
    points: list[tuple[int, float, Context | None]]
    imported: bool = False


class NewAggregate(NamedTuple):
    type: str
    func: str
    interval_value: int
    interval_unit: str
    device_filter: str
    start: int
    end: int
    value: float | None
    unit: str | None = None
    start_context: Context | None = None
    end_context: Context | None = None
    partial: bool = False


class NewRingDay(NamedTuple):
    date: datetime.date
    start: int
    # In the order of Rings.VALUES.
    values: tuple[float | None, ...]
    context: Context | None = None
    imported: bool = False


class Profile(NamedTuple):
    name: str | None
    email: str | None
    birth_us: int | None
    biological_sex: str | None


class NewNote(NamedTuple):
    uuid: UUID
    first: date
    last: date
    text: str
    author: str


class NewMedicine(NamedTuple):
    key: str
    name: str
    joined_to: str
    # Takeouts before 1.3 have none.
    course_ends: tuple[date, ...] = ()


class Plan(NamedTuple):
    """One version of a listed medicine. `MedicinePlan` explains the fields."""

    uuid: UUID
    medicine: UUID
    since_us: int
    name: str
    strength: str
    amount: float
    form: str
    times: tuple[int, ...]
    weekdays: tuple[int, ...]
    every_days: int
    first_day: date
    last_day: date | None
    is_stopped: bool
    author: str


class NewDoseAuthor(NamedTuple):
    uuid: bytes
    author: str


class WorkoutTime(NamedTuple):
    start_us: int
    end_us: int


class ResourcePart(NamedTuple):
    """A clinical record's text, or so much of it as fits in a batch."""

    source: str
    # None unless it was typed.
    author: str | None
    digest: bytes
    length: int
    offset: int
    text: str


class CareRecord(Struct, omit_defaults=True):
    notes: list[NewNote] = []
    medicines: list[NewMedicine] = []
    resources: list[ResourcePart] = []
    left_out_of_bests: list[WorkoutTime] = []
    medicine_plans: list[Plan] = []
    dose_authors: list[NewDoseAuthor] = []


@dataclass
class Contents:
    """Everything in a batch that is stored as the person's."""

    samples: list[NewSample] = field(default_factory=list)
    deletions: list[bytes] = field(default_factory=list)
    routes: list[NewRoute] = field(default_factory=list)
    series: list[NewSeries] = field(default_factory=list)
    aggregates: list[NewAggregate] = field(default_factory=list)
    ring_days: list[NewRingDay] = field(default_factory=list)
    profile: Profile | None = None
    # Its header has a takeout's care record or choices about sources, which only an import stores.
    has_takeout_fields: bool = False


class TypedResource(NamedTuple):
    resource: Resource
    author: str


@dataclass
class TakeoutBatch:
    """One batch of a takeout that is imported as a file."""

    contents: Contents
    time_zone: str | None
    # Names of sources, by field of Person.
    source_choices: dict[str, list[str]]
    notes: list[NewNote]
    medicines: list[NewMedicine]
    left_out_of_bests: list[WorkoutTime]
    # The release that wrote it, such as (1, 2, 0), if it says so. See `ingest.upgrades`.
    written_by: tuple[int, ...] | None
    typed_resources: list[TypedResource] = field(default_factory=list)
    medicine_plans: list[Plan] = field(default_factory=list)
    dose_authors: list[NewDoseAuthor] = field(default_factory=list)


class Envelope(NamedTuple):
    """A batch's header. The field names are those of the Batch model."""

    uuid: bytes
    device_id: str
    label: str
    reason: str
    exported_us: int
    client_version: str | None = None
    time_zone: str | None = None


class Counts(Struct, rename="camel"):
    accepted: int = 0
    deleted: int = 0
    duplicates: int = 0
    route_points: int = 0
    series_points: int = 0
    aggregate_samples: int = 0
    activity_summaries: int = 0
