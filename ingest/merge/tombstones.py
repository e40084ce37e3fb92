"""Tells the copy of an expired deletion from another reading of that time, though its value is gone.

A tombstone keeps four bits of the value. All numbers are cut into steps of 0.4%, and the steps are numbered
from 0 to 15, over and over. So a weight shares its fingerprint with some twenty others from 40 to 160 kg.
A hash would not do: a whole one can be guessed, and a rounded copy would have another.
"""

from collections.abc import Collection, Sequence
from math import floor, isfinite, log

from ingest.merge.rows import TOLERANCE, Facts, Row
from ingest.models import Kind

# Stored fingerprints depend on these two, so they never change.
_STEP = 0.004
_FINGERPRINTS = 16


def fingerprint(row: Row) -> int | None:
    """The fingerprint of a quantity. A category has so few values that any would give its value away."""
    if row.kind != Kind.QUANTITY or row.value is None:
        return None
    return _fingerprint(row.value)


def may_hide(tombstone: Row, row: Row, facts: Facts) -> bool:
    """Whether a row at the tombstone's time may be a copy of the sample that was deleted."""
    trace = facts.traces[tombstone.id]
    if row.id in trace.spared or not _fits(row.value, [trace.fingerprint]):
        return False
    if trace.other_halves and row.id in facts.details:
        (other_half,) = facts.details[row.id]
        return _fits(other_half, trace.other_halves)
    return True


def may_hide_bucket(tombstones: Sequence[Row], bucket: Row, facts: Facts) -> bool:
    """Whether a bucket that has only these tombstones in its time may be made of their samples."""
    if len(tombstones) == 1:
        return may_hide(tombstones[0], bucket, facts)
    # Fingerprints say nothing of the mean of several values.
    return not any(bucket.id in facts.traces[tombstone.id].spared for tombstone in tombstones)


def _fits(value: float | None, fingerprints: Collection[int | None]) -> bool:
    """Whether a value, or one that is close to it, has one of the fingerprints. What is unknown fits."""
    if value is None or not isfinite(value) or None in fingerprints:
        return True
    return any(_fingerprint(value, factor) in fingerprints for factor in (1 - TOLERANCE, 1 + TOLERANCE))


def _fingerprint(value: float, factor: float = 1) -> int:
    """The fingerprint of the value times the factor."""
    if value == 0 or not isfinite(value):
        return 0
    return floor((log(abs(value)) + log(factor)) / _STEP) % _FINGERPRINTS
