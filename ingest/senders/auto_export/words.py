"""Reads the words that the app translates: symptoms, cycle tracking, their values and doses' statuses."""

from functools import cache, lru_cache
from typing import NamedTuple
from unicodedata import normalize

from ingest import catalog
from ingest.catalog import names
from ingest.senders import fields

# The key in a sample's metadata that has the value as it was sent.
SENT_WORD = "Value"
_TABLE = "auto-export-words"


class Meaning(NamedTuple):
    identifier: str
    value: int
    # Whether the value does not say all that the word did, so that the word goes into the metadata.
    keeps_word: bool = False


@cache
def translated_types() -> frozenset[str]:
    return frozenset(catalog.CATEGORY + short for short in fields.table(_TABLE)["names"])


@lru_cache(maxsize=1000)
def type_of(name: str) -> str | None:
    """The identifier of the category type that has this name, in any language that is known."""
    for identifier in names.matching(name):
        if catalog.labels(identifier):
            return identifier
    for short in _keys_for("names", name):
        return catalog.CATEGORY + short
    return None


def value_of(identifier: str, word: str) -> int | None:
    """The type's value that this word stands for."""
    translations = _keys_for("values", word)
    for value, label in catalog.labels(identifier).items():
        if label in translations or _bare(label) == _bare(word):
            return value
    return None


def meaning(name: str, word: str) -> Meaning | None:
    """The type and value of an entry. None if its name is not known, or no value of its type can stand in."""
    identifier = type_of(name)
    if identifier is None:
        return None
    labels = catalog.labels(identifier)
    if len(labels) == 1:
        return Meaning(identifier, min(labels))
    value = value_of(identifier, word)
    if value is not None:
        return Meaning(identifier, value)
    for value, label in labels.items():
        if label in ("Unspecified", "Present"):
            return Meaning(identifier, value, keeps_word=bool(word))
    return None


def dose_status(word: str) -> str | None:
    """The protocol's name for a status, such as "notLogged"."""
    return next(iter(_keys_for("statuses", word)), None)


def _keys_for(section: str, word: str) -> list[str]:
    """The keys in this section of the table that have the word."""
    return _keys_by_word(section).get(_bare(word), [])


@cache
def _keys_by_word(section: str) -> dict[str, list[str]]:
    keys: dict[str, list[str]] = {}
    for key, translations in fields.table(_TABLE)[section].items():
        for word in [key, *translations]:
            keys.setdefault(_bare(word), []).append(key)
    return keys


def _bare(word: str) -> str:
    """Only the letters and digits, without case and accents."""
    return "".join(filter(str.isalnum, normalize("NFKD", word[:200]).casefold()))
