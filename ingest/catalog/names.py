"""Finds health types by the names that people use, such as "steps" or "blood pressure"."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from ingest import catalog


def matching(name: str, others: Iterable[str] = ()) -> list[str]:
    """The identifiers that the name stands for. `others` are identifiers beyond the built-in ones."""
    return _by_name(others).get(_plain(name), [])


def nearest(name: str, others: Iterable[str] = ()) -> list[str]:
    """Up to five identifiers that the name may have been meant for, best first."""
    by_name, wanted = _by_name(others), _plain(name)
    containing = sorted((known for known in by_name if wanted and wanted in known), key=len)
    names = [*containing[:3], *get_close_matches(wanted, by_name, n=5, cutoff=0.6)]
    return list(dict.fromkeys(identifier for known in names for identifier in by_name[known]))[:5]


def _plain(name: str) -> str:
    """Without HealthKit's prefix, case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", re.sub(r"(?i)^HK\w*?TypeIdentifier(?=.)", "", name.strip()[:200])).casefold()


def _by_name(others: Iterable[str]) -> dict[str, list[str]]:
    identifiers = [*others, *catalog.enumerations(), *catalog.entries()]
    found = {_plain(name): [one] for one in identifiers for name in (one, catalog.display_name(one))}
    return found | {_plain(name): meant for name, meant in catalog.aliases().items()}
