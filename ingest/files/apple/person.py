"""Parses the Me and ActivitySummary elements: the person's profile and their ring days."""

from contextlib import suppress
from datetime import date
from typing import Any
from xml.etree.ElementTree import Element

from django.utils.translation import gettext

from ingest.batch import NewRingDay
from ingest.catalog.units import converted
from ingest.errors import Skip
from ingest.files.apple.values import optional_number
from ingest.instants import midnight, utc_midnight

_CHARACTERISTIC = "HKCharacteristicTypeIdentifier"
_SEXES = {"HKBiologicalSexFemale": "female", "HKBiologicalSexMale": "male", "HKBiologicalSexOther": "other"}
# The exports of iOS 8 have the enumeration's number.
_SEXES |= {"1": "female", "2": "male", "3": "other"}
_BY_ENERGY, _BY_TIME = 0, 1


def ring_day(element: Element, zone: str) -> NewRingDay:
    try:
        day = date.fromisoformat(element.get("dateComponents", ""))
    except ValueError:
        raise Skip(gettext("a date is missing or unreadable")) from None

    def ring(name: str) -> list[float | None]:
        return [optional_number(element.get(name + part)) for part in ("", "Goal")]

    unit = element.get("activeEnergyBurnedUnit", "kcal")
    move = [value and converted(value, unit, "kcal") for value in ring("activeEnergyBurned")]
    move_time = ring("appleMoveTime")
    mode = (_BY_TIME, *move_time) if move_time[1] else (_BY_ENERGY, move_time[0] or None, None)
    values = (*move, *ring("appleExerciseTime"), *ring("appleStandHours"), *mode)
    if day.year <= 1970 and not any(move):
        raise Skip(gettext("an empty placeholder from before any watch"))
    return NewRingDay(day, midnight(max(day.toordinal(), 2), zone), values, imported=True)


def profile(me: dict[str, str]) -> dict[str, Any]:
    """The fields of Person that the attributes of the Me element give a value for."""
    fields: dict[str, Any] = {}
    if sex := _SEXES.get(me.get(f"{_CHARACTERISTIC}BiologicalSex", "")):
        fields["biological_sex"] = sex
    with suppress(ValueError):
        born = date.fromisoformat(me.get(f"{_CHARACTERISTIC}DateOfBirth", ""))
        fields["birth_us"] = utc_midnight(born.toordinal())
    return fields
