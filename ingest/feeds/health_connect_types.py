"""Which type, unit and label each of Health Connect's records has here. Its webhook and export share this."""

import tomllib
from functools import cache
from typing import Any

from django.conf import settings

from ingest import catalog
from ingest.catalog import units

TABLE = "health-connect"
_NUTRIENT_UNITS = {"g": "g", "grams": "g", "mg": "mg", "mcg": "mcg"}


@cache
def table(name: str = TABLE) -> dict[str, Any]:
    return tomllib.loads((settings.FIXTURES_DIR / "senders" / f"{name}.toml").read_text(encoding="utf-8"))


@cache
def keys_of(name: str) -> dict[str, tuple[str, units.Conversion]]:
    """An array's value keys, each with its type and the conversion to that type's unit."""
    listed = dict(table()["quantities"][name])
    if name == "nutrition":
        for nutrient, short in table()["nutrients"].items():
            for suffix, unit in _NUTRIENT_UNITS.items():
                listed[f"{nutrient}_{suffix}"] = f"Dietary{short}", unit
    return {key: type_and_conversion(*pair) for key, pair in listed.items()}


@cache
def type_and_conversion(short: str, unit: str) -> tuple[str, units.Conversion]:
    identifier = short if short in catalog.entries() else catalog.QUANTITY + short
    return identifier, units.from_written(identifier, unit)


def identifier_of(rule: dict[str, Any]) -> str:
    """The type of an entry under `categories`."""
    return rule["type"] if rule["type"] in catalog.entries() else catalog.CATEGORY + rule["type"]


def label_of(labels: dict[str, list[str]], code: str) -> str | None:
    for label, codes in labels.items():
        if code in codes:
            return label
    return None
