"""Reads what a takeout's headers have beyond the protocol: the care record, and choices about sources."""

from codecs import BOM_UTF8
from datetime import date

import msgspec

from ingest import fhir
from ingest.batch import CareRecord, Plan
from ingest.instants import utc_midnight
from ingest.models import MedicinePlan, Note
from ingest.wire.values import storable

MAX_SOURCE_NAMES, MAX_SOURCE_NAME = 1_000, 500
# What a column can hold.
_INSTANTS = range(-(2**63), 2**63)
# Due doses are calculated for each day since, so a plan must not date from centuries ago.
_PLAN_TIMES = range(utc_midnight(date(2020, 1, 1).toordinal()), utc_midnight(date(2200, 1, 1).toordinal()))


class Header(msgspec.Struct, rename="camel"):
    source_order: list[str] = []
    sources_left_out: list[str] = []
    care_record: CareRecord | None = None

    def source_choices(self) -> dict[str, list[str]]:
        """By field of Person."""
        return {"source_order": _names(self.source_order), "sources_left_out": _names(self.sources_left_out)}


def read_header(line: bytes) -> Header:
    """A takeout has only what could be stored, so anything else raises a MsgspecError."""
    header = msgspec.json.decode(line.removeprefix(BOM_UTF8), type=Header)
    if header.care_record:
        _check(header.care_record)
    return header


def _names(sources: list[str]) -> list[str]:
    return [storable(name[:MAX_SOURCE_NAME]) for name in sources[:MAX_SOURCE_NAMES]]


def _check(care: CareRecord) -> None:
    for note in care.notes:
        _check_texts(Note.MAX_LENGTH, note.text, note.author)
        if note.last < note.first:
            raise msgspec.ValidationError("a note ends before it begins")
    for medicine in care.medicines:
        _check_texts(32, medicine.key, medicine.joined_to)
        _check_texts(100, medicine.name)
        if date.max in medicine.course_ends:
            raise msgspec.ValidationError("a medicine's course ends on an impossible day")
    for plan in care.medicine_plans:
        _check_plan(plan)
    for logged in care.dose_authors:
        _check_texts(Note.MAX_LENGTH, logged.author)
        if len(logged.uuid) != 16:
            raise msgspec.ValidationError("a logged dose has a wrong UUID")
    for time in care.left_out_of_bests:
        if time.start_us not in _INSTANTS or time.end_us not in _INSTANTS:
            raise msgspec.ValidationError("a workout that is left out of bests has an impossible time")
    for part in care.resources:
        _check_texts(fhir.MAX_BYTES, part.source, part.author or "", part.text)
        if not 0 <= part.offset < part.offset + len(part.text) <= part.length <= fhir.MAX_BYTES:
            raise msgspec.ValidationError("a clinical record has a wrong offset or length")


def _check_plan(plan: Plan) -> None:
    _check_texts(100, plan.name, plan.strength)
    _check_texts(Note.MAX_LENGTH, plan.author)
    if not 0 < plan.amount <= MedicinePlan.MAX_AMOUNT or plan.form not in MedicinePlan.Form.values:
        raise msgspec.ValidationError("a listed medicine has an impossible amount")
    if len(plan.times) > MedicinePlan.MAX_TIMES or not all(0 <= minute < 24 * 60 for minute in plan.times):
        raise msgspec.ValidationError("a listed medicine has impossible times")
    if not 1 <= plan.every_days <= MedicinePlan.MAX_EVERY_DAYS or not set(plan.weekdays) <= set(range(1, 8)):
        raise msgspec.ValidationError("a listed medicine has impossible days")
    if plan.since_us not in _PLAN_TIMES:
        raise msgspec.ValidationError("a listed medicine was changed at an impossible time")


def _check_texts(limit: int, *texts: str) -> None:
    for text in texts:
        if "\0" in text or len(text) > limit:
            raise msgspec.ValidationError("the care record has text that is too long, or holds NUL")
