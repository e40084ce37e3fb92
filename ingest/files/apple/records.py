"""From Record elements to samples. This is the hot loop of an import."""

import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any
from xml.etree.ElementTree import Element

from django.utils.translation import gettext, gettext_noop

from ingest import catalog, feeds
from ingest.batch import NewSample, Traits
from ingest.catalog import units
from ingest.errors import Skip
from ingest.files.apple.values import instant, number
from ingest.files.report import Report
from ingest.files.uuids import new_uuids
from ingest.metadata import entered_by_hand
from ingest.models import Kind
from ingest.models.fields import json_text

# Turns a record's `value` attribute into the number to store.
ValueParser = Callable[[Any], float]
_DEVICE_NAME = re.compile(
    r"\bname:(.*?)(?:, (?:manufacturer|model|hardware|software|firmware|localIdentifier)\b|>?$)"
)
_REMEMBERED = 5_000
_PREFIX = "HKCategoryValue"


class RecordParser:
    def __init__(self, stored_units: dict[str, str | None], report: Report) -> None:
        # For types outside the catalog: the unit of the stored rows, or else the first unit in the file.
        self.stored_units = stored_units
        self.report = report
        self.known: dict[tuple[Any, ...], tuple[Traits, ValueParser]] = {}
        self.uuids = new_uuids()

    def new_uuid(self) -> bytes:
        return next(self.uuids)

    def record(self, element: Element) -> NewSample:
        get = element.attrib.get
        keys, values, by_hand = None, None, False
        if len(element):
            keys, values, by_hand = self._children(element)
        device = get("device")
        # The device is compared without the memory address at its start, which changes from line to line.
        shared = (
            get("type"),
            get("unit"),
            get("sourceName") or get("source"),
            get("sourceVersion"),
            device and device.partition(",")[2],
            keys,
            by_hand,
        )
        traits, read = self.known.get(shared) or self._new_traits_and_reader(shared, element)
        first, last = get("startDate"), get("endDate")
        start = instant(first)
        end = start if last == first else instant(last)
        return NewSample(next(self.uuids), start, end, read(get("value")), traits, values)

    def other(self, element: Element, identifier: str, kind: Kind) -> tuple[Traits, str | None]:
        """The traits and metadata values of an element other than a Record, such as a Workout."""
        keys, values, by_hand = self._children(element)
        return _traits(element, identifier, kind, None, keys, by_hand), values

    def _children(self, element: Element) -> tuple[tuple[str, ...] | None, str | None, bool]:
        metadata = {}
        for child in element:
            if child.tag == "MetadataEntry":
                metadata[child.get("key", "")] = child.get("value", "")
            elif child.tag == "HeartRateVariabilityMetadataList" and len(child):
                self.report.skip(
                    gettext_noop("Beat lists of HRV records"), gettext("they hold clock times without a date")
                )
        if not metadata:
            return None, None, False
        return tuple(metadata), json_text([*metadata.values()]), entered_by_hand(metadata)

    def _new_traits_and_reader(self, shared: tuple[Any, ...], element: Element) -> tuple[Traits, ValueParser]:
        identifier, unit, *_, keys, by_hand = shared
        if not identifier:
            raise Skip(gettext("it has no type"))
        entry = catalog.entries().get(identifier)
        if entry and entry.kind not in ("quantity", "category"):
            raise Skip(gettext("this type is not expected in a Record"))
        read: ValueParser
        if identifier.startswith(catalog.CATEGORY):
            kind, canonical, read = Kind.CATEGORY, None, partial(_category, identifier)
        else:
            kind, canonical = (
                Kind.QUANTITY,
                entry.unit if entry else self.stored_units.setdefault(identifier, unit),
            )
            convert = units.conversion_for(identifier, unit, canonical)
            read = (lambda text: convert(number(text))) if convert else number
        if len(self.known) > _REMEMBERED:
            self.known.clear()
        self.known[shared] = _traits(element, identifier, kind, canonical, keys, by_hand), read
        return self.known[shared]


def _traits(
    element: Element,
    identifier: str,
    kind: Kind,
    unit: str | None,
    keys: tuple[str, ...] | None,
    by_hand: bool,
) -> Traits:
    device = _DEVICE_NAME.search(element.get("device", "")[:1000])
    return Traits(
        type=identifier,
        kind=kind,
        unit=unit,
        # The exports of iOS 8 call it `source`.
        source_name=element.get("sourceName", element.get("source")),
        source_version=element.get("sourceVersion"),
        device=device[1] if device else None,
        metadata_keys=json_text(keys) if keys else None,
        user_entered=by_hand,
        feed=feeds.APPLE_EXPORT,
    )


def _category(identifier: str, name: str | None) -> float:
    if name in _category_values():
        return _category_values()[name]
    if name and re.fullmatch(r"-?[0-9]{1,4}", name):
        return float(name)
    # A missing value can be filled in only if the type has a single possible value.
    possible = list(catalog.labels(identifier)) or [0]
    if not name and len(possible) == 1:
        return float(possible[0])
    raise Skip(gettext("its value is missing or not one that this server knows"))


@cache
def _category_values() -> dict[str, float]:
    current = {
        f"{_PREFIX}{enumeration.name}{label.replace(' ', '')}": float(value)
        for enumeration in catalog.enumerations().values()
        for value, label in enumeration.labels.items()
    }
    former_names = {
        "VaginalBleeding": "MenstrualFlow",
        "AsleepUnspecified": "Asleep",
        "LuteinizingHormoneSurge": "Positive",
    }
    return current | {
        name.replace(now, then): value
        for now, then in former_names.items()
        for name, value in current.items()
    }
