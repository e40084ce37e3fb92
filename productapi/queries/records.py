"""Lab results, the lists of a clinical record, and notes. Callers check that they may be seen."""

import datetime
from contextlib import suppress
from functools import cache
from typing import Annotated, Literal, NamedTuple, cast
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from msgspec import Meta

from accounts.models import Person
from ingest import catalog, fhir, models
from ingest.care import lab_names
from ingest.fhir import flags
from ingest.fhir.written import unit_key
from ingest.merge.rows import grouped
from ingest.spelling import plain_letters
from productapi.queries.ranges import Days
from productapi.queries.shapes import Shape, Uuid

Flag = Literal["low", "high", "criticalLow", "criticalHigh", "abnormal"]
FLAG_MEANS = "The lab's own mark, or else what its range gives. Null does not mean normal: see `inRange`."
IN_RANGE_MEANS = "Null if the lab gave no mark, and its range is missing or was not understood."
# Of two copies of a result, the one whose flag comes later here is listed.
_GRAVITY = ("", flags.NORMAL, flags.ABNORMAL, flags.LOW, flags.HIGH, flags.CRITICAL_LOW, flags.CRITICAL_HIGH)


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
    flag: Annotated[Flag | None, Meta(description=FLAG_MEANS)]
    in_range: Annotated[bool | None, Meta(description=IN_RANGE_MEANS)]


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
    def flag(self) -> Flag | None:
        if self.entry.flag in ("", flags.NORMAL):
            return None
        return cast(Flag, self.entry.flag)

    @property
    def is_critical(self) -> bool:
        return self.entry.flag in (flags.CRITICAL_LOW, flags.CRITICAL_HIGH)

    @property
    def in_range(self) -> bool | None:
        """None if that is not known."""
        if not self.entry.flag:
            return None
        return self.entry.flag == flags.NORMAL

    @property
    def range_note(self) -> str:
        """Why a result that has a range was not compared with it. Empty if it was, or has a mark."""
        entry = self.entry
        if entry.flag or not entry.range:
            return ""
        if entry.low is None and entry.high is None:
            return "range not understood"
        return "not compared with its range"

    @property
    def shape(self) -> LabResult:
        entry = self.entry
        return LabResult(
            name=entry.name,
            loinc=entry.loinc or None,
            date=self.date or None,
            value=entry.value,
            comparator=entry.comparator or None,
            text=entry.text or None,
            unit=entry.unit or None,
            range=entry.range or None,
            source=self.source or None,
            flag=self.flag,
            in_range=self.in_range,
        )


def listed(person: Person, kind: str, days: Days | None = None) -> list[Listed]:
    """Newest first, and those without a date last. What two hospitals both have is listed once."""
    rows = models.ClinicalEntry.objects.filter(person=person, kind=kind, record__is_current=True)
    columns = (*fhir.Entry._fields, "record__source", "record", "record__is_typed")
    by_identity: dict[tuple[object, ...], Listed] = {}
    for *fields, source, record_id, is_typed in rows.order_by("record", "pk").values_list(*columns):
        entry = fhir.Entry._make(fields)
        date, _ = _when(entry.time, person.zone)
        if days and not (date and str(days.first)[: len(date)] <= date <= str(days.last)):
            continue
        identity = _identity(entry, person.zone)
        later = Listed(entry, date, source, record_id, is_typed)
        if identity not in by_identity or _replaces(later, by_identity[identity]):
            by_identity[identity] = later
    return sorted(by_identity.values(), key=lambda item: _when(item.entry.time, person.zone), reverse=True)


def listed_copy(person: Person, entry: fhir.Entry) -> Listed | None:
    """The listed entry that this one would be taken for."""
    identity = _identity(entry, person.zone)
    for other in listed(person, entry.kind):
        if _identity(other.entry, person.zone) == identity:
            return other
    return None


def _identity(entry: fhir.Entry, zone: str) -> tuple[object, ...]:
    """What the copies of one entry have in common."""
    _, moment = _when(entry.time, zone)
    value = entry.text if entry.value is None else entry.value
    status = "" if entry.kind == fhir.LAB else entry.status
    return moment, entry.loinc or entry.name.casefold(), value, entry.comparator, unit_key(entry.unit), status


def _replaces(later: Listed, earlier: Listed) -> bool:
    """Whether the later copy is listed: it was typed as a correction, or it has a graver flag."""
    if later.is_typed and earlier.is_typed:
        return True
    return _GRAVITY.index(later.entry.flag) > _GRAVITY.index(earlier.entry.flag)


def has_any(person: Person) -> bool:
    return models.ClinicalEntry.objects.filter(person=person, record__is_current=True).exists()


def lab_tests(person: Person, days: Days | None = None) -> list[list[Listed]]:
    """Each test's results, newest first. The tests are in the order of their newest."""
    return list(grouped(listed(person, fhir.LAB, days), lambda one: test_of(one.entry)).values())


def in_unit_of(entry: fhir.Entry, other: fhir.Entry) -> float | None:
    """Its value in the unit of another result of the same test, or None if that cannot be known."""
    if entry.value is None or unit_key(entry.unit) == unit_key(other.unit):
        return entry.value
    known = {
        unit_key(unit): how
        for unit, how in catalog.lab_tests().get(test_of(entry), {}).get("units", {}).items()
    }
    own, wanted = known.get(unit_key(entry.unit)), known.get(unit_key(other.unit))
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
    return (
        _common_tests().get(entry.loinc or plain_letters(entry.name)) or entry.loinc or entry.name.casefold()
    )


@cache
def _common_tests() -> dict[str, str]:
    """Their names, by LOINC code and by how any of our languages spells them."""
    names = lab_names.by_spelling()
    for name, test in catalog.lab_tests().items():
        codes = [*test.get("also", ()), *(unit.get("loinc") for unit in test["units"].values())]
        names |= {code: name for code in codes if code}
    return names
