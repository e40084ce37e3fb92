"""What other apps have delivered, and what was added by hand."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.db.models import QuerySet
from msgspec.json import decode

from accounts.models import Person
from ingest import feeds
from ingest.models import Batch, Import, Kind, Sample, StateOfMind
from ingest.verdicts import Verdict
from productapi.queries import types
from productapi.queries.pressure import HALVES


class HandReading(NamedTuple):
    start_us: int
    # By identifier. Blood pressure has two.
    samples: dict[str, Sample]

    @property
    def key(self) -> int:
        return min(sample.pk for sample in self.samples.values())


def by_hand(person: Person) -> list[HandReading]:
    """Newest first. They were typed one by one, so there are few."""
    owners = Import.objects.filter(person=person, sender=feeds.BY_HAND.number, state=Import.State.FINISHED)
    rows = (
        Sample.objects.filter(
            imported_by__in=list(owners), feed=feeds.BY_HAND.number, verdict__lt=Verdict.DELETED
        )
        # Doses are logged and taken back on their own page.
        .exclude(kind=Kind.MEDICATION_DOSE)
        .select_related("type")
        .order_by("pk")
    )
    found: dict[int, list[dict[str, Sample]]] = defaultdict(list)
    for sample in rows:
        if not types.may_see(person, sample.type.identifier):
            continue
        alike = found[sample.start_us]
        halves = (own for own in alike if _is_other_half(own, sample.type.identifier))
        if (reading := next(halves, None)) is None:
            alike.append(reading := {})
        reading[sample.type.identifier] = sample
    return [
        HandReading(start, own) for start in sorted(found, reverse=True) for own in reversed(found[start])
    ]


def valence_of(mood: Sample) -> float:
    """Of a mood that `by_hand` gave."""
    return StateOfMind.objects.get(pk=mood.pk).valence or 0


def deliveries(person: Person) -> QuerySet[Batch]:
    """Newest first."""
    return Batch.objects.filter(person=person, sender__isnull=False).order_by("-received_us")


def skipped(delivery: Batch) -> list[dict[str, Any]]:
    """See `batch.Skipped.lines`."""
    return decode(delivery.skipped or "[]")


def faults(delivery: Batch) -> list[dict[str, Any]]:
    """What was skipped, but not on purpose."""
    return [line for line in skipped(delivery) if not line.get("onPurpose")]


def _is_other_half(reading: dict[str, Sample], identifier: str) -> bool:
    return len(reading) == 1 and {*reading, identifier} == set(HALVES)
