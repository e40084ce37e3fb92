"""Reads a whole batch: the header, then exactly the lines it declares."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

import msgspec
from msgspec.json import Decoder

from accounts.refusals import Refusal
from ingest.batch import Contents, Envelope
from ingest.instants import from_ms
from ingest.wire import lines
from ingest.wire.body import split_lines
from ingest.wire.errors import PROTOCOL_VERSION, BadField, UnsupportedVersion
from ingest.wire.samples import SampleReader
from ingest.wire.values import storable, uuid_bytes, without_half_characters
from ingest.wire.wrapped import KEYS, WrappedReader

T = TypeVar("T")
Numbered = Iterator[tuple[int, bytes]]

MAX_COUNT = 100_000
MAX_TOTAL_COUNT = 200_000
# HealthKit has a few hundred. A batch of a takeout has fewer lines than this.
MAX_TYPES = 2_000
# Each count of the header, and the key that marks its lines.
MARKS = {
    "sampleCount": "uuid",
    "deletionCount": "deleted",
    "routeCount": "route",
    "seriesCount": "series",
    "aggregateCount": "aggregate",
    "activitySummaryCount": "activitySummary",
    "profileCount": "profile",
}
_FAULTS = (msgspec.MsgspecError, BadField, UnicodeDecodeError, RecursionError)


def read_batch(blocks: Iterable[bytes]) -> tuple[Envelope, Contents]:
    return read_lines(split_lines(blocks))


def read_lines(numbered: Numbered) -> tuple[Envelope, Contents]:
    header, envelope, counts = _read_header(numbered)

    def section(name: str, convert: Callable[[bytes], T]) -> list[T]:
        return _read_section(numbered, name, counts[name], convert)

    wrapped = WrappedReader()
    contents = Contents(
        samples=section("sampleCount", SampleReader()),
        deletions=section("deletionCount", wrapped.deletion),
        routes=section("routeCount", wrapped.route),
        series=section("seriesCount", wrapped.series),
        aggregates=section("aggregateCount", wrapped.aggregate),
        ring_days=section("activitySummaryCount", wrapped.ring_day),
        profile=next(iter(section("profileCount", wrapped.profile)), None),
        has_takeout_fields=_has_takeout_fields(header),
    )
    # Reading to the end is also what checks the gzip trailer and the length.
    for number, _ in numbered:
        raise Refusal(400, f"line {number}: more lines than the header's counts declare")
    if len(_types(contents)) > MAX_TYPES:
        raise Refusal(413, f"more than {MAX_TYPES} types in one batch")
    return envelope, contents


def _types(contents: Contents) -> set[str]:
    of_samples = {sample.traits.type for sample in contents.samples}
    return of_samples | {one.type for one in contents.series} | {one.type for one in contents.aggregates}


def _read_header(numbered: Numbered) -> tuple[lines.Header, Envelope, dict[str, int]]:
    number, text = next(numbered, (0, b""))
    if not text:
        raise Refusal(400, "line 1: the header is missing; the body is empty")
    text = text.removeprefix(BOM_UTF8)
    try:
        version = _decoded(Decoder(lines.Version).decode, text).schema_version
        if version is not None and (type(version) is not int or version != PROTOCOL_VERSION):
            raise UnsupportedVersion
        header = _decoded(Decoder(lines.Header).decode, text)
        return header, _envelope(header), _counts(header)
    except _FAULTS as error:
        raise _refusal(f"line {number} (header)", error) from None


def _envelope(header: lines.Header) -> Envelope:
    return Envelope(
        uuid=uuid_bytes(header.batch_id, "batchID"),
        device_id=storable(header.device_id),
        label=storable(header.type),
        reason=header.reason,
        exported_us=from_ms(header.exported_at),
        client_version=storable(header.client_version),
        time_zone=storable(header.time_zone_id),
    )


def _has_takeout_fields(header: lines.Header) -> bool:
    for field in (header.care_record, header.source_order, header.sources_left_out):
        if b"".join(bytes(field).split()) not in (b"", b"null", b"[]", b"{}"):
            return True
    return False


def _counts(header: lines.Header) -> dict[str, int]:
    declared = dict(zip(header.__struct_encode_fields__, msgspec.structs.astuple(header), strict=True))
    counts = {name: declared[name] or 0 for name in MARKS}
    for name, count in counts.items():
        if count > MAX_COUNT:
            raise BadField(name, f"more than {MAX_COUNT}", 413)
    if counts["profileCount"] > 1:
        raise BadField("profileCount", "must be 0 or 1")
    if sum(counts.values()) > MAX_TOTAL_COUNT:
        raise BadField("counts", f"more than {MAX_TOTAL_COUNT} lines in all", 413)
    return counts


def _read_section(numbered: Numbered, name: str, count: int, convert: Callable[[bytes], T]) -> list[T]:
    items = []
    for number, text in islice(numbered, count):
        try:
            items.append(_decoded(convert, text))
        except _FAULTS as error:
            raise _refusal(f"line {number}", _misplaced(text, name) or error) from None
    if len(items) < count:
        raise Refusal(
            400, f"the header line's {name} is {count}, but the body ends after {len(items)} of them"
        )
    return items


def _decoded(decode: Callable[[bytes], T], text: bytes) -> T:
    """msgspec refuses half an emoji, which valid JSON may hold. It is read as U+FFFD instead."""
    try:
        return decode(text)
    except msgspec.DecodeError:
        repaired = without_half_characters(text)
        if repaired == text:
            raise
        return decode(repaired)


def _misplaced(text: bytes, count_name: str) -> BadField | None:
    """If the line is of another kind than the header declares, say that instead of "missing field"."""
    try:
        keys = list(msgspec.json.decode(text, type=dict[str, msgspec.Raw]))
    except _FAULTS:
        return None
    if MARKS[count_name] in keys:
        return None
    found = next((key for key in keys if key in KEYS), "sample" if "uuid" in keys else None)
    if found:
        return BadField(
            count_name, f"declares a {MARKS[count_name].replace('uuid', 'sample')} line here, not {found}"
        )
    if len(keys) == 1:
        return BadField(count_name, f"declares a line here, but its wrapper key {keys[0][:60]!r} is unknown")
    return None


def _refusal(place: str, error: BaseException) -> Refusal:
    if isinstance(error, RecursionError):
        problem = "JSON nested too deeply"
    elif isinstance(error, UnicodeDecodeError):
        problem = "text that is not UTF-8"
    else:
        # The field goes first: the app shows only 200 characters.
        problem = re.sub(r"(?s)^(.*) - at `\$\.?(.*)`$", r"\2: \1", str(error)[:1000])
    return Refusal(getattr(error, "status", 400), storable(f"{place}: {problem}"[:300]))
