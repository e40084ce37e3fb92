"""Brings values into the unit that their type is stored in.

It happens inside the write, since the unit of a type outside the catalog can change while an import runs.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from ingest.batch import NewSample, Traits
from ingest.catalog import units
from ingest.models import Kind, SampleType
from ingest.store.types import learn_from_line
from ingest.store.write import Write

AnySample = TypeVar("AnySample", bound=NewSample)


def convert_samples(write: Write, samples: Sequence[NewSample]) -> dict[Traits, str]:
    """Convert the samples in place. Returns the traits whose unit cannot be converted, with the reason."""
    groups = defaultdict(list)
    for sample in samples:
        groups[sample.traits].append(sample)
    write.types.load(traits.type for traits in groups)
    learned, left_as_they_are = set(), {}
    for traits, group in groups.items():
        sample_type = write.types[traits.type]
        if traits.type not in learned or not sample_type.unit:
            learned.add(traits.type)
            learn_from_line(sample_type, str(traits.kind.label), traits.unit, traits.imported)
        if traits.kind != Kind.QUANTITY or traits.unit == sample_type.unit:
            continue
        try:
            convert = units.conversion_for(traits.type, traits.unit, sample_type.unit)
        except units.UnitError as error:
            left_as_they_are[traits] = str(error)
            continue
        converted_traits = replace(traits, unit=sample_type.unit)
        for sample in group:
            sample.value, sample.traits = _applied(convert, sample.value), converted_traits
    return left_as_they_are


def usable_samples(
    write: Write, incoming: Sequence[AnySample], skip: Callable[[str, str], None]
) -> Sequence[AnySample]:
    """The samples in the units of their types. `skip` gets the type and the reason of each that is not."""
    unconvertible = convert_samples(write, incoming)
    if not unconvertible:
        return incoming
    usable = []
    for sample in incoming:
        if sample.traits in unconvertible:
            skip(sample.traits.type, unconvertible[sample.traits])
        else:
            usable.append(sample)
    return usable


def converter(sample_type: SampleType, unit: str | None) -> Callable[[float | None], float | None] | None:
    """The function that converts a synced line's values, or None if their unit is the type's or unknown."""
    with suppress(units.UnitError):
        if convert := units.conversion_for(sample_type.identifier, unit, sample_type.unit):
            return lambda value: _applied(convert, value)
    return None


def _applied(convert: units.Conversion | None, value: float | None) -> float | None:
    """The converted value. One that would overflow is left alone, because a refusal would stall the phone."""
    if convert is None or value is None:
        return value
    try:
        return convert(value)
    except units.UnitError:
        return value
