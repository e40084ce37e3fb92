"""The makers' layouts and the words for columns, from fixtures/tables.toml, which explains their fields."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from unicodedata import normalize

import msgspec
from django.conf import settings

from ingest import catalog
from ingest.catalog import names


class Reading(msgspec.Struct, forbid_unknown_fields=True):
    header: str
    type: str
    unit: str = ""
    on: str = ""
    source: str = ""
    # The column is a mass, and is stored as its share of this one.
    share_of: str = ""


class Layout(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    needs: list[str] = []
    date: str = ""
    clock: str = ""
    zone: str = ""
    source: str = ""
    device: str = ""
    counter: str = ""
    about: str = ""
    event: str = ""
    limits: tuple[float, float] | None = None
    readings: list[Reading] = []
    type: str = ""
    value: str = ""
    unit: str = ""
    minutes: str = ""
    end: str = ""
    as_stored: bool = False
    refusal: str = ""


class _Fixture(msgspec.Struct):
    layout: list[Layout]
    words: dict[str, str]
    usual_units: dict[str, str]


# Its name is stored as the readings' source, so it is not translated.
ANY_TABLE = Layout("Table", zone="time ?zone$")


@cache
def _fixture() -> _Fixture:
    text = (settings.FIXTURES_DIR / "tables.toml").read_text(encoding="utf-8")
    return msgspec.convert(tomllib.loads(text), _Fixture)


def plain(header: str) -> str:
    return " ".join(normalize("NFKC", header[:200]).lower().split())


def position(pattern: str, header: Sequence[str]) -> int | None:
    """The first column whose header starts with the pattern."""
    if pattern:
        for index, name in enumerate(header):
            if re.match(pattern, plain(name)):
                return index
    return None


def layout_of(header: Sequence[str]) -> Layout | None:
    for layout in _fixture().layout:
        if all(position(needed, header) is not None for needed in layout.needs):
            return layout
    return None


@lru_cache(maxsize=1024)
def types_named(name: str) -> tuple[str, ...]:
    """The quantity type that a name stands for, or both halves of a blood pressure."""
    for known, pattern in _fixture().words.items():
        if re.fullmatch(pattern, plain(name)):
            name = known
            break
    identifiers = names.matching(name)
    entries = catalog.entries()
    if all(one in entries and entries[one].kind == "quantity" for one in identifiers):
        return tuple(identifiers)
    return ()


def usual_unit(identifier: str) -> str:
    for name, unit in _fixture().usual_units.items():
        if types_named(name) == (identifier,):
            return unit
    return ""
