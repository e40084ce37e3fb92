"""Reads the days that have nothing but one app's minutes. They need no weighing, so few columns are read."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.json import decode

from database.bulk import Row, execute
from ingest import feeds
from ingest.days import stored
from ingest.feeds import Form, forms
from ingest.instants import MINUTE
from ingest.merge.rules import Reading
from ingest.models import SampleType
from ingest.models.fields import json_text
from ingest.verdicts import Verdict

# Whether a row is a bucket of one minute by the clock.
IS_MINUTE = f"""form = {Form.INTERVAL}
    AND start_us / {MINUTE} * {MINUTE} = start_us AND end_us = start_us + {MINUTE}"""
# The metadata keys of a bucket that has only its lowest and highest reading.
EXTREMES_KEYS = json_text([forms.LOWEST, forms.HIGHEST])
# This app's buckets are totals over all sources, so its minutes are never weighed against each other.
# The order keeps PostgreSQL on the index.
_ANY_OTHER_ROW = f"""SELECT 1 FROM ingest_sample WHERE {stored.IN_RANGE} AND (
        feed = {feeds.AUTO_EXPORT.number} AND {IS_MINUTE} AND verdict = {Verdict.SHOWN} AND value IS NOT NULL
        AND (metadata_keys_id IS NULL OR metadata_keys_id IN (
            SELECT id FROM ingest_metadatakeys WHERE person_id = %s AND keys = %s))
    ) IS NOT TRUE ORDER BY start_us LIMIT 1"""
_MINUTES = f"""SELECT start_us, value, CASE WHEN metadata_keys_id IS NOT NULL THEN metadata_values END
    FROM ingest_sample WHERE {stored.IN_RANGE} ORDER BY start_us"""


class Minutes(NamedTuple):
    """The minutes of one day or hour, oldest first."""

    rows: list[Row]

    def readings(self) -> list[Reading]:
        return [(start, start + MINUTE, value) for start, value, _ in self.rows]

    def extremes(self) -> list[float]:
        """The lowest and the highest reading of each minute. Its value stands in for a missing one."""
        extremes = []
        for _, value, metadata in self.rows:
            if not metadata:
                extremes.append(value)
                continue
            for figure in decode(metadata):
                extremes.append(figure if type(figure) is float else value)
        return extremes


def alone(sample_type: SampleType, edges: Sequence[int]) -> dict[int, Minutes] | None:
    """The minutes between each two neighbouring edges that have any, keyed by the index of the first.

    None if any other row bears on this time, or if a minute is there twice.
    """
    if not sample_type.has_buckets:
        return None
    reach = stored.reach(sample_type)
    params = [sample_type.pk, edges[0] - reach, edges[-1] + reach]
    if execute(_ANY_OTHER_ROW, [*params, sample_type.person_id, EXTREMES_KEYS]):
        return None
    rows = execute(_MINUTES, params)
    starts = [row[0] for row in rows]
    if len(set(starts)) < len(starts):
        return None

    # Like any bucket, a minute belongs where its middle is.
    cuts = [bisect_left(starts, edge - MINUTE // 2) for edge in edges]
    by_interval = {}
    for index, (first, last) in enumerate(pairwise(cuts)):
        if first < last:
            by_interval[index] = Minutes(rows[first:last])
    return by_interval
