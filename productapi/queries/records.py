"""Lab results, the lists of a clinical record, and notes. Callers check that they may be seen."""

import datetime
import re
from contextlib import suppress
from functools import cache
from typing import Annotated, NamedTuple
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from msgspec import Meta

from accounts.models import Person
from ingest import catalog, fhir, models
from ingest.merge.rows import grouped
from productapi.queries.ranges import Days
from productapi.queries.shapes import Shape, Uuid


class LabResult(Shape):
    name: str
    loinc: str | None
    date: Annotated[
        str | None, Meta(description="YYYY-MM-DD, or only the month or year if that is all it has.")
    ]
    value: float | None
    comparator: Annotated[str | None, Meta(description='With ">" and 60, the result is "over 60", not 60.')]
    text: Annotated[str | None, Meta(description="The result as written, if it came as text.")]
    unit: Annotated[str | None, Meta(description="The lab's own. Here `%` is out of 100.")]
    range: Annotated[str | None, Meta(description="The lab's own reference range.")]
    source: str | None


class Note(Shape):
    uuid: Uuid
    date: datetime.date
    end_date: Annotated[
        datetime.date, Meta(description="Its last day. The same as `date` unless it is a span.")
    ]
    text: str
    author: str


class Listed(NamedTuple):
    """An entry of a clinical record."""

    entry: fhir.Entry
    date: str
    source: str
    record_id: int
    is_typed: bool

    @property
    def result(self) -> str:
        """As the lab gave it, with its unit."""
        entry = self.entry
        written = entry.text if entry.value is None else f"{entry.comparator}{entry.value:.12g}"
        return f"{written} {entry.unit}".strip()

    @property
    def side(self) -> str:
        """ "above" or "below" where the lab's own numbers settle that."""
        value, comparator, low, high = (
            getattr(self.entry, name) for name in ("value", "comparator", "low", "high")
        )
        if value is not None and high is not None and "<" not in comparator and value > high:
            return "above"
        return (
            "below" if value is not None and low is not None and ">" not in comparator and value < low else ""
        )

    @property
    def shape(self) -> LabResult:
        one = self.entry
        texts = (text or None for text in (one.comparator, one.text, one.unit, one.range, self.source))
        return LabResult(one.name, one.loinc or None, self.date or None, one.value, *texts)


def listed(person: Person, kind: str, days: Days | None = None) -> list[Listed]:
    """Newest first, and those without a date last. What two hospitals both have is listed once."""
    rows = models.ClinicalEntry.objects.filter(person=person, kind=kind, record__is_current=True).order_by(
        "pk"
    )
    found: dict[object, Listed] = {}
    for *fields, source, record_id, is_typed in rows.values_list(
        *fhir.Entry._fields, "record__source", "record", "record__is_typed"
    ):
        entry = fhir.Entry._make(fields)
        date, moment = _when(entry.time, person.zone)
        value = entry.text if entry.value is None else entry.value
        same = (
            moment,
            entry.loinc or entry.name.casefold(),
            value,
            entry.comparator,
            _plain(entry.unit),
            kind != fhir.LAB and entry.status,
        )
        if not days or (date and str(days.first)[: len(date)] <= date <= str(days.last)):
            found.setdefault(same, Listed(entry, date, source, record_id, is_typed))
    newest_first = sorted(found.items(), key=lambda item: (item[1].date, item[0][0]), reverse=True)  # type: ignore[index]
    return [one for _, one in newest_first]


def has_any(person: Person) -> bool:
    return models.ClinicalEntry.objects.filter(person=person, record__is_current=True).exists()


def lab_tests(person: Person, days: Days | None = None) -> list[list[Listed]]:
    """Each test's results, newest first. The tests are in the order of their newest."""
    return list(grouped(listed(person, fhir.LAB, days), lambda one: test_of(one.entry)).values())


def in_unit_of(entry: fhir.Entry, other: fhir.Entry) -> float | None:
    """Its value in the unit of another result of the same test, or None if that cannot be known."""
    if entry.value is None or _plain(entry.unit) == _plain(other.unit):
        return entry.value
    known = {
        _plain(unit): how
        for unit, how in catalog.lab_tests().get(test_of(entry), {}).get("units", {}).items()
    }
    own, wanted = known.get(_plain(entry.unit)), known.get(_plain(other.unit))
    if own is None or wanted is None:
        return None
    usual = entry.value * own.get("factor", 1) + own.get("offset", 0)
    return (usual - wanted.get("offset", 0)) / wanted.get("factor", 1)


def note_rows(person: Person, days: Days | None = None) -> QuerySet[models.Note]:
    """Newest first: those that touch these days."""
    rows = models.Note.objects.filter(person=person).order_by("-first", "-pk")
    return rows.filter(first__lte=days.last, last__gte=days.first) if days else rows


def note(row: models.Note) -> Note:
    return Note(str(row.uuid), row.first, row.last, row.text, row.author)


def _when(written: str, zone: str) -> tuple[str, str]:
    """Its date, and a text that is equal for equal times. A date never shifts, unless its time is in UTC."""
    with suppress(ValueError, OverflowError):
        moment = datetime.datetime.fromisoformat(written)
        # Midnight in UTC stands for a date without a time.
        if moment.tzinfo and moment.timetz() != datetime.time(tzinfo=datetime.UTC):
            local = moment if moment.utcoffset() else moment.astimezone(ZoneInfo(zone))
            return str(local.date()), moment.astimezone(datetime.UTC).isoformat()
    return written[:10], written[:10] if "T00:00:00" in written else written


def test_of(entry: fhir.Entry) -> str:
    return _common_tests().get(entry.loinc or entry.name.casefold()) or entry.loinc or entry.name.casefold()


@cache
def _common_tests() -> dict[str, str]:
    """Their names, by LOINC code and by their names in lower case."""
    return {
        code: name
        for name, test in catalog.lab_tests().items()
        for code in (
            name.casefold(),
            *test.get("also", ()),
            *(one.get("loinc") for one in test["units"].values()),
        )
        if code
    }


def _plain(unit: str) -> str:
    """Labs spell one unit in many ways, such as µU/mL and u[IU]/mL."""
    short = re.sub(r"[\s\[\]{}_^]", "", unit.lower().replace("²", "2")).replace("iu", "u")
    return re.sub("[µμ]|^mc", "u", short).replace("1.73m2", "1.73")
