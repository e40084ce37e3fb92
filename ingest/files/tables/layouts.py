"""Knows a table by its headers, and a type by its name.

The makers' layouts and the words for columns are in fixtures/tables.toml, which explains their fields.
"""

import re
import tomllib
from collections.abc import Sequence
from copy import copy
from functools import cache, lru_cache
from unicodedata import normalize

import msgspec
from django.conf import settings
from django.utils import translation

from accounts import preferences
from ingest import catalog, display, numbers
from ingest.catalog import names
from ingest.files.tables import headers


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
    # These two are set only for the console's spreadsheets with a decimal comma.
    decimal_comma: bool = False
    date_order: str = ""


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
    known = list(_fixture().layout)
    for language, _name in settings.LANGUAGES:
        known += _console_layouts(language)
    for layout in known:
        if all(position(needed, header) is not None for needed in layout.needs):
            return layout
    return None


@cache
def _console_layouts(language: str) -> list[Layout]:
    """The layouts of the spreadsheets that the console writes in this language."""
    with translation.override(language):
        common = Layout("PulsHealth", date=_named(headers.DATE))
        if numbers.decimal_mark() == ",":
            common.decimal_comma = True
            common.date_order = preferences.for_language(language).date_order
        common.clock, common.source = _named(headers.TIME), _named(headers.SOURCE)
        return [_samples(common), _blood_pressure(common), *_refused()]


def _samples(common: Layout) -> Layout:
    layout = copy(common)
    layout.type, layout.value, layout.unit = map(_named, (headers.TYPE, headers.VALUE, headers.UNIT))
    layout.minutes = _named(headers.with_unit(headers.LENGTH, "min"))
    layout.needs = [layout.date, layout.clock, layout.type, layout.value, layout.unit]
    return layout


def _blood_pressure(common: Layout) -> Layout:
    layout = copy(common)
    systolic = _named(headers.with_unit(headers.SYSTOLIC, "mmHg"))
    layout.needs = [layout.date, layout.clock, systolic, layout.source]
    layout.readings = [
        Reading(systolic, "systolic"),
        Reading(_starting(headers.DIASTOLIC), "diastolic"),
        Reading(_starting(headers.PULSE), "pulse"),
    ]
    return layout


def _refused() -> list[Layout]:
    """Daily values, workouts, rings, nights, doses and moods. A ride's distance would pass for one walked."""
    daily = [headers.DATE, headers.TYPE, headers.VALUE, headers.UNIT]
    summaries = [
        [headers.DATE, headers.TIME, headers.WORKOUT, headers.DURATION, headers.DISTANCE, headers.ENERGY],
        [headers.DATE, headers.MOVE_GOAL, headers.EXERCISE_GOAL, headers.STAND_GOAL],
        [headers.DATE_OF_WAKING, headers.FROM, headers.TO, headers.ASLEEP],
        [headers.DATE, headers.TIME, headers.MEDICATION, headers.STATUS, headers.AMOUNT, headers.UNIT],
        [headers.DATE, headers.TIME, headers.KIND, headers.FEELING, headers.DESCRIBED_AS],
    ]
    refused = [Layout("PulsHealth", list(map(_named, daily)), refusal="daily")]
    for needed in summaries:
        refused.append(Layout("PulsHealth", list(map(_named_with_any_unit, needed)), refusal="summary"))
    return refused


def _starting(header: object) -> str:
    return re.escape(plain(str(header)))


def _named(header: object) -> str:
    return _starting(header) + "$"


def _named_with_any_unit(header: object) -> str:
    return _starting(header) + r"($| \()"


@lru_cache(maxsize=1024)
def types_named(name: str) -> tuple[str, ...]:
    """The quantity type that a name stands for, or both halves of a blood pressure."""
    for known, pattern in _fixture().words.items():
        if re.fullmatch(pattern, plain(name)):
            name = known
            break
    return _quantities(names.matching(name))


def types_in_any_language(name: str) -> tuple[str, ...]:
    """Like `types_named`, but it first tries the names that the console gives types in each language."""
    for language, _name in settings.LANGUAGES:
        if identifier := _by_shown_name(language).get(plain(name)):
            return _quantities([identifier])
    return types_named(name)


@cache
def _by_shown_name(language: str) -> dict[str, str]:
    identifiers = {}
    with translation.override(language):
        for identifier in catalog.entries():
            name = display.type_name(identifier)
            identifiers[plain(name)] = identifier
            # Excel's plain CSV has a question mark for the 2 of VO₂.
            identifiers[plain(name.replace("₂", "?"))] = identifier
    return identifiers


def _quantities(identifiers: list[str]) -> tuple[str, ...]:
    """Empty unless all are types with a number."""
    entries = catalog.entries()
    if all(one in entries and entries[one].kind == "quantity" for one in identifiers):
        return tuple(identifiers)
    return ()


def usual_unit(identifier: str) -> str:
    for name, unit in _fixture().usual_units.items():
        if types_named(name) == (identifier,):
            return unit
    return ""
