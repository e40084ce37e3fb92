"""Finding the rows of the kinds that have a table of their own."""

from collections.abc import Iterator
from typing import Any, TypeVar

from django.db.models import QuerySet

from accounts.models import Person
from ingest.models import SHOWN, Detail, Sample
from ingest.models.fields import uuid_text
from ingest.store import identity
from ingest.verdicts import LAST_SHOWN
from productapi.queries import types
from productapi.queries.ranges import Span

D = TypeVar("D", bound=Detail)


def newest_first(model: type[D], person: Person, span: Span) -> QuerySet[D]:
    rows = model._default_manager.filter(person=person, start_us__gte=span.start, start_us__lt=span.end)
    rows = rows.filter(sample__verdict__lte=LAST_SHOWN)
    if person.hides_intimate:
        rows = rows.filter(sample__type__in=types.types_of(person))
    return rows.select_related("sample__source").order_by("-start_us", "-sample__uuid")


def slices(newest: QuerySet[D], size: int) -> Iterator[list[D]]:
    """All rows of a `newest_first` query. Paged by position, so that new rows cause no repeats."""
    rows = list(newest[:size])
    while rows:
        yield rows
        last = rows[-1].sample
        rest = newest.filter(start_us__lte=last.start_us)
        rows = list(rest.exclude(start_us=last.start_us, sample__uuid__gte=last.uuid)[:size])


def find(model: type[D], person: Person, uuid: bytes) -> D | None:
    # Two queries, because with a join the planner may scan all of the person's detail rows.
    related = Sample.objects.select_related("type", "source", "device", "metadata_keys")
    for sample in related.filter(SHOWN, pk__in=identity.ids_of(person.pk, [uuid]).values()):
        if not types.may_see(person, sample.type.identifier):
            continue
        for detail in model._default_manager.filter(pk=sample.pk):
            detail.sample, detail.person = sample, person
            return detail
    return None


def uuid_and_times(detail: Detail) -> tuple[str, int, int]:
    """UUID, start and end."""
    sample = detail.sample
    return uuid_text(sample.uuid), sample.start_us // 1000, sample.end_us // 1000


def common(detail: Detail) -> dict[str, Any]:
    """The fields that every kind's answer has."""
    uuid, start, end = uuid_and_times(detail)
    return {"uuid": uuid, "start": start, "end": end, "source": detail.sample.source.name}


def extras(detail: Detail) -> dict[str, Any]:
    """The fields that only a single row's answer has."""
    sample = detail.sample
    return {
        "device": sample.device.name if sample.device else None,
        "metadata": sample.metadata,
    }
