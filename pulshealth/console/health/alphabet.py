"""Sorting and finding names in the reader's language, whatever their case and accents."""

import unicodedata
from collections.abc import Iterable

from ingest import display
from ingest.models import SampleType


def plain_letters(name: str) -> str:
    """The name in lower case and without accents, so that Übelkeit is sorted under U."""
    letters = unicodedata.normalize("NFD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def by_name(types: Iterable[SampleType]) -> list[SampleType]:
    return sorted(types, key=lambda sample_type: plain_letters(display.type_name(sample_type.identifier)))
