"""A period as a FHIR R4 bundle: the patient, vital signs by HL7's profiles, daily summaries, and labs."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from typing import Any
from uuid import uuid5

from django.http import HttpResponse
from msgspec.json import encode

from accounts.models import Person
from ingest import catalog, fhir
from ingest.fhir import flags, written
from ingest.instants import local_iso
from productapi.queries import measurements, pressure, profiles, records, types
from productapi.queries.ranges import Span, now

MEDIA_TYPE = "application/fhir+json"
MAX_DAYS = 3660
Resource = dict[str, Any]
_LAB_STATUSES = ("registered", "preliminary", "amended", "corrected")
_UCUM = "http://unitsofmeasure.org"
_INTERPRETATIONS = "http://terminology.hl7.org/CodeSystem/v3-ObservationInterpretation"
_COMPARATORS = {"low": "<", "high": ">"}
_NAME_SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}


def download(
    person: Person, span: Span, with_labs: bool, wanted: Callable[[str], bool] = bool
) -> HttpResponse:
    """`wanted` says which types to include."""
    patient = f"urn:uuid:{person.uuid}"
    found = list(_pressures(person, span)) if wanted(catalog.SYSTOLIC) else []
    for one in types.types_with_rows(person):
        if one.identifier in catalog.fhir_codes() and wanted(one.identifier):
            found += (
                _measured(person, one.identifier, reading)
                for reading in measurements.within(person, one, span)
            )
    if with_labs:
        found += map(_lab, records.listed(person, fhir.LAB, span.days(person.zone)))
    # The same observation has the same id in every bundle, so that a system can tell that it has it.
    by_id = {str(uuid5(person.uuid, encode(one).decode())): one for one in found}
    entries = [{"fullUrl": patient, "resource": _patient(person)}] + [
        {"fullUrl": f"urn:uuid:{key}", "resource": one | {"id": key, "subject": {"reference": patient}}}
        for key, one in by_id.items()
    ]
    bundle = {
        "resourceType": "Bundle",
        "type": "collection",
        "timestamp": _time(now(), "UTC"),
        "entry": entries,
    }
    days = span.days(person.zone)
    disposition = f'attachment; filename="health-{days.first}-{days.last}.fhir.json"'
    return HttpResponse(encode(bundle), MEDIA_TYPE, headers={"Content-Disposition": disposition})


def _patient(person: Person) -> Resource:
    return _present(
        resourceType="Patient",
        id=str(person.uuid),
        identifier=[{"system": "urn:ietf:rfc:3986", "value": f"urn:uuid:{person.uuid}"}],
        name=[_name(person)],
        gender=person.biological_sex,
        birthDate=profiles.birth_date(person),
    )


def _name(person: Person) -> Resource:
    """The person's name in parts. It is stored as one text, so the last word is taken for the family's."""
    words = (person.name or "").split()
    text = " ".join(words)
    if not words:
        return {"text": str(person)}
    suffix = []
    if len(words) > 2 and words[-1].lower().rstrip(".") in _NAME_SUFFIXES:
        suffix = [words.pop()]
    family, comma, given = " ".join(words).rstrip(",").partition(",")
    if comma:
        return _present(text=text, family=family.strip(), given=given.split(), suffix=suffix)
    words = family.split()
    start = max(len(words) - 1, 1)
    # Words such as "van der" belong to the family name.
    while start > 1 and words[start - 1].islower() and not text.islower():
        start -= 1
    return _present(text=text, family=" ".join(words[start:]), given=words[:start], suffix=suffix)


def _pressures(person: Person, span: Span) -> Iterator[Resource]:
    absent = {
        "dataAbsentReason": _coded("http://terminology.hl7.org/CodeSystem/data-absent-reason", ["unknown"])
    }
    for one in pressure.readings(person, span):
        halves = ("8480-6", "Systolic", one.systolic), ("8462-4", "Diastolic", one.diastolic)
        yield _observation(
            "vital-signs",
            _loinc(["85354-9"], "Blood pressure"),
            effectiveDateTime=_time(one.time * 1000, person.zone),
            component=[
                {"code": _loinc([code], name)} | (absent if value is None else _value(value, "mm[Hg]"))
                for code, name, value in halves
            ],
            method=one.bucket and {"text": "Mean of an interval"},
            device=_device(one.source),
        )


def _measured(person: Person, identifier: str, one: measurements.Measurement) -> Resource:
    how, name = catalog.fhir_codes()[identifier], catalog.display_name(identifier)
    is_day, factor = isinstance(one.when, date), how.get("factor", 1)
    is_dense = one.readings > measurements.DENSE
    method = (
        f"Daily mean of {one.readings} readings"
        if is_dense
        else "Daily mean"
        if is_day
        else "Mean of an interval"
    )
    extremes = zip(("Lowest", "Highest"), one.extremes, one.extremes_out_of_range, strict=True)
    return _observation(
        how.get("category", "vital-signs"),
        _loinc(
            how.get("dense", how["loinc"]) if is_dense else how["loinc"],
            name + ", daily mean" * (is_day and one.is_mean),
        ),
        effectiveDateTime=_time(one.when, person.zone) if isinstance(one.when, int) else one.when,
        **_value(one.value * factor, how["unit"], one.out_of_range),
        method=one.is_mean and {"text": method},
        component=[
            {"code": {"text": text}, **_value(end * factor, how["unit"], out_of_range)}
            for text, end, out_of_range in extremes
            if end is not None
        ],
        device=_device(one.source),
    )


def _lab(one: records.Listed) -> Resource:
    entry = one.entry
    comparator = entry.comparator if entry.comparator in ("<", "<=", ">=", ">") else None
    is_number = entry.value is not None and (comparator or not entry.comparator)
    quantity = _lab_quantity(entry.value, entry.unit) | _present(comparator=comparator)
    return _observation(
        "laboratory",
        _loinc([entry.loinc], entry.name) if entry.loinc else {"text": entry.name},
        status=entry.status if entry.status in _LAB_STATUSES else "unknown" if entry.status else "final",
        effectiveDateTime=_valid_date(one.date),
        **({"valueQuantity": quantity} if is_number else {"valueString": one.result}),
        interpretation=entry.flag and [_coded(_INTERPRETATIONS, [flags.CODES[entry.flag]])],
        referenceRange=entry.range and [_lab_range(entry)],
        performer=one.source and [{"display": one.source}],
    )


def _lab_range(entry: fhir.Entry) -> Resource:
    reference: Resource = {"text": entry.range}
    # FHIR's ends are inclusive, so a range such as "<100" stays a text.
    stated = written.range_of(entry.range)
    if stated and (stated[0].excludes_low or stated[0].excludes_high):
        return reference
    for name, end in (("low", entry.low), ("high", entry.high)):
        if end is not None:
            reference[name] = _lab_quantity(end, entry.unit)
    return reference


def _lab_quantity(value: float | None, unit: str) -> Resource:
    """A value in the lab's own unit, with its UCUM code if that is known."""
    code = _ucum_codes().get(_spelling(unit))
    # Some labs write G/L for 10^9 in a litre, and others for grams.
    if not code or unit.startswith(("G/L", "G/l")):
        return {"value": value} | _present(unit=unit)
    return {"value": value, "unit": unit, "system": _UCUM, "code": code}


@cache
def _ucum_codes() -> dict[str, str]:
    codes = {}
    for code, spellings in catalog.lab_units().items():
        for spelling in (code, *spellings):
            codes[_spelling(spelling)] = code
    return codes


def _spelling(unit: str) -> str:
    return re.sub("[µμ]", "u", unit.lower().replace(" ", ""))


def _observation(category: str, code: Resource, status: str = "final", **fields: Any) -> Resource:
    kind = _coded("http://terminology.hl7.org/CodeSystem/observation-category", [category])
    return _present(resourceType="Observation", status=status, category=[kind], code=code, **fields)


def _value(value: float, unit: str, out_of_range: str | None = None) -> Resource:
    shown = {"mm[Hg]": "mmHg", "Cel": "°C"}.get(unit, unit)
    rounded = float(f"{value:.6g}")
    quantity = {"value": rounded, "unit": shown, "system": _UCUM, "code": unit}
    if out_of_range:
        quantity["comparator"] = _COMPARATORS[out_of_range]
    return {"valueQuantity": quantity}


def _loinc(codes: list[str], text: str) -> Resource:
    return _coded("http://loinc.org", codes) | {"text": text}


def _coded(system: str, codes: list[str]) -> Resource:
    return {"coding": [{"system": system, "code": code} for code in codes]}


def _device(source: str | None) -> Resource | None:
    return {"display": name} if (name := " ".join((source or "")[:200].split())) else None


def _time(instant: int, zone: str) -> str:
    return local_iso(instant // 1000, zone)


def _valid_date(text: str) -> str | None:
    with suppress(ValueError):
        date.fromisoformat(f"{text}-01-01"[:10])
        return text
    return None


def _present(**fields: Any) -> Resource:
    """FHIR allows no null, and no empty text or list."""
    return {name: value for name, value in fields.items() if value}
