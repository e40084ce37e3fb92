"""What a format's parser hands to an import: the file's contents, one slice at a time."""

from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from ingest.batch import Context, NewRingDay, NewSample, TakeoutBatch
from ingest.fhir import Resource
from ingest.files.given import Given

# Rows in one transaction. A phone that syncs during an import waits for one slice at most.
SLICE = 10_000


class WorkoutSample(NewSample):
    # Points as in NewRoute.
    route: list[tuple[Any, ...]] = []
    # By type, points as in NewSeries. Their values are in the unit that the catalog gives the type.
    series: dict[str, list[tuple[int, float, Context | None]]] = {}


@dataclass
class Slice:
    """As much of a file as one transaction stores."""

    samples: list[NewSample] = field(default_factory=list)
    # Samples inside another record, which the file usually repeats at its top level. They are stored last,
    # unless they were repeated.
    nested: list[NewSample] = field(default_factory=list)
    ring_days: list[NewRingDay] = field(default_factory=list)
    resources: list[Resource] = field(default_factory=list)
    takeout: TakeoutBatch | None = None
    exported_us: int | None = None
    # Rows that were left out, by type and reason.
    skipped: Counter[tuple[str, str]] = field(default_factory=Counter)
    # How much of the file has been read, from 0 to 1.
    done: float = 0
    # What the slice costs to store beyond its samples, in rows.
    extra_rows: float = 0
    # The profile as values for fields of Person, by field name.
    profile: dict[str, Any] = field(default_factory=dict)

    def is_full(self) -> bool:
        return len(self.samples) + len(self.nested) + self.extra_rows >= SLICE


class Parser(Protocol):
    """Must not use the database, since it may run in another process."""

    def slices(self) -> Generator[Slice, None, None]:
        """If the file is damaged, yields everything before the damage and then raises BadExport."""


class ImportFile(Protocol):
    """One kind of file. `kinds.KINDS` lists the classes."""

    # It is stored with each import, so it never changes. 20 characters at most.
    kind: ClassVar[str]
    # How the names of such files end.
    suffixes: ClassVar[tuple[str, ...]]

    @staticmethod
    def recognises(given: Given) -> bool:
        """Whether it is of this kind, by its content."""

    def __init__(self, given: Given) -> None:
        """Raises BadExport if it cannot be imported."""

    @property
    def size(self) -> int:
        """Bytes to parse."""

    def parser(self, zone: str, stored_units: dict[str, str | None]) -> Parser:
        """`stored_units` has the unit of each quantity type that the person already has rows of."""
