"""Whether a single reading is pointed out, by the same limits that make findings."""

from typing import NamedTuple, cast

from ingest import catalog
from productapi.findings.shapes import Side
from productapi.queries import targets


class Mark(NamedTuple):
    side: Side
    # Past the catalog's `marked`. Otherwise it is only outside the person's own range.
    is_marked: bool
    # Past the catalog's `alert` too.
    is_alerting: bool


def mark_of(identifier: str, value: float | None, ranges: targets.Targets) -> Mark | None:
    """`value` is in the canonical unit, and `ranges` comes from `targets.of`."""
    entry = catalog.entry_of(identifier)
    if side := targets.marked(identifier, ranges.age).side(value):
        return Mark(cast(Side, side), True, bool(targets.within(entry.alert).side(value)))
    if side := ranges[identifier].side(value):
        return Mark(cast(Side, side), False, False)
    return None


def mark_of_pressure(systolic: float | None, diastolic: float | None, ranges: targets.Targets) -> Mark | None:
    """Returns the mark of the graver half."""
    halves = (mark_of(catalog.SYSTOLIC, systolic, ranges), mark_of(catalog.DIASTOLIC, diastolic, ranges))
    return max(filter(None, halves), key=lambda mark: (mark.is_alerting, mark.is_marked), default=None)
