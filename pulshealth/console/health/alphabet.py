"""Sorts types by their names in the reader's language, whatever their case and accents."""

from collections.abc import Iterable

from ingest import display
from ingest.models import SampleType
from ingest.spelling import plain_letters


def by_name(types: Iterable[SampleType]) -> list[SampleType]:
    return sorted(types, key=lambda sample_type: plain_letters(display.type_name(sample_type.identifier)))
