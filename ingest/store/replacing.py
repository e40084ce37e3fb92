"""Decides what a sender's samples do to the rows that it sent before. It reads and writes no table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.json import decode

from ingest import catalog
from ingest.batch import SentSample
from ingest.days.minutes import EXTREMES_KEYS
from ingest.feeds import Form
from ingest.merge.rows import Row
from ingest.models.fields import json_text
from ingest.verdicts import Verdict


@dataclass
class Earlier:
    """A stored row that an incoming sample may replace, with what is needed to compare the two."""

    row: Row
    metadata_values: str | None
    # The identifier of the row's type, and whether the sample's type is added up.
    type: str
    is_sum: bool
    # Whether its workout, ECG or other detail equals the sample's.
    has_same_detail: bool
    is_being_undone: bool


@dataclass
class Plan:
    remove: list[Row] = field(default_factory=list)
    # Unchanged rows that belong to this delivery too, such as the stages of a night's new version.
    confirm: list[Row] = field(default_factory=list)
    add: list[SentSample] = field(default_factory=list)
    # By UUID, the metadata that an added sample gets instead of its own.
    metadata: dict[bytes, str | None] = field(default_factory=dict)


def plan(
    incoming: Mapping[bytes, SentSample],
    renamed: Mapping[bytes, SentSample],
    stored: Sequence[Earlier],
    delivery: int,
) -> Plan:
    """`incoming` has the samples by their UUIDs, and `renamed` by those that they may have had before."""
    result = Plan()
    present = set()
    for earlier in stored:
        row = earlier.row
        is_renamed = row.uuid in renamed
        sample = renamed[row.uuid] if is_renamed else incoming[row.uuid]
        if is_renamed and not _is_the_record(row, sample):
            continue
        if (row.delivery or 0) > delivery:
            # An old body that is sent again must not undo what came after it.
            present.add(sample.uuid)
        elif is_renamed or row.is_deleted or earlier.is_being_undone:
            result.remove.append(row)
        elif _would_lower(earlier, sample) or _is_same(earlier, sample):
            present.add(sample.uuid)
            if _has_versions(earlier):
                result.confirm.append(row)
        else:
            result.remove.append(row)
            result.metadata[sample.uuid] = _new_metadata(earlier, sample)
    result.add = [sample for uuid, sample in incoming.items() if uuid not in present]
    return result


def _is_the_record(row: Row, sample: SentSample) -> bool:
    """Whether the row under a former UUID is this sample.

    Two meals can have had one name. A reading at an instant may have been edited since.
    """
    return row.span == (sample.start, sample.end) and (row.value == sample.value or not row.length)


def _would_lower(earlier: Earlier, sample: SentSample) -> bool:
    """Whether the sample is a total over a part of its interval, and lower than the stored one."""
    return sample.maybe_partial and earlier.is_sum and (sample.value or 0) < (earlier.row.value or 0)


def _is_same(earlier: Earlier, sample: SentSample) -> bool:
    """Whether nothing has changed. Sources are not compared, since a bucket's grow as devices join in."""
    if not sample.undated and earlier.row.span != (sample.start, sample.end):
        return False
    if earlier.row.value != sample.value or not earlier.has_same_detail:
        return False
    return earlier.metadata_values == _new_metadata(earlier, sample)


def _new_metadata(earlier: Earlier, sample: SentSample) -> str | None:
    """The sample's metadata. If it covers only a part of its interval, the stored extremes still hold."""
    if not sample.maybe_partial or sample.traits.metadata_keys != EXTREMES_KEYS:
        return sample.metadata_values
    if not earlier.metadata_values or not sample.metadata_values:
        return sample.metadata_values
    values = decode(earlier.metadata_values) + decode(sample.metadata_values)
    numbers = [value for value in values if type(value) is float]
    return json_text([min(numbers), max(numbers)])


def _has_versions(earlier: Earlier) -> bool:
    """Whether the row's verdict depends on which delivery had it last."""
    row = earlier.row
    return row.form == Form.SESSION or row.verdict == Verdict.REVISED or earlier.type == catalog.SLEEP
