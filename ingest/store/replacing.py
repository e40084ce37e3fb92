"""Decides which of a sender's stored rows its new samples replace. The later delivery counts."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec.json import decode

from database.bulk import select_in
from ingest import sent
from ingest.batch import SentSample
from ingest.catalog import IN_BED
from ingest.days import rules
from ingest.days.sums import Cover
from ingest.instants import DAY, HOUR
from ingest.models import Import, Kind, SampleType
from ingest.models.fields import json_text
from ingest.sent import Form, Sender
from ingest.store import samples, twins
from ingest.store.samples import DETAILS, StoredSample
from ingest.store.traits import shared_columns
from ingest.store.writing import Write

_OF_SENDER = f"imported_by_id IS NOT NULL AND substr(uuid, 1, {sent.PREFIX_BYTES}) = %s"
_EXTREMES = json_text([sent.LOWEST, sent.HIGHEST])


class Plan(NamedTuple):
    add: list[SentSample]
    remove: list[StoredSample]


class _Piece(NamedTuple):
    """A new or a stored row."""

    start: int
    end: int
    value: float
    uuid: bytes

    @property
    def middle(self) -> int:
        return (self.start + self.end) // 2

    @property
    def length(self) -> int:
        return self.end - self.start


class _Pieces:
    """Two rows cover the same time if the middle of one is in the other.

    Merely touching is not enough: after travel, one day's bucket overlaps the next day's by some hours.
    """

    def __init__(self, pieces: Sequence[_Piece]) -> None:
        self.by_middle = sorted(pieces, key=attrgetter("middle"))
        self.middles = [piece.middle for piece in self.by_middle]
        self.cover = Cover((piece.start, piece.end) for piece in pieces)

    def inside(self, piece: _Piece) -> slice:
        return slice(bisect_left(self.middles, piece.start), bisect_left(self.middles, piece.end))

    def parts_of(self, piece: _Piece) -> list[_Piece]:
        return [one for one in self.by_middle[self.inside(piece)] if one.length < piece.length]

    def meet(self, piece: _Piece) -> bool:
        inside = self.inside(piece)
        return inside.start < inside.stop or self.cover.before(piece.middle + 1) > self.cover.before(
            piece.middle
        )


def plan(write: Write, run: Import, incoming: Sequence[SentSample]) -> Plan:
    """The UUIDs must be distinct."""
    sender, displaced, wanted = Sender(run.sender or 0), [], []
    for identifier, group in twins.by_type(incoming).items():
        sample_type = write.types[identifier]
        new_buckets, old_buckets = _buckets(sample_type, sender, [s for s in group if sent.is_bucket(s.uuid)])
        sessions = [sample for sample in group if sent.has_form(sample.uuid, Form.SESSION)]
        displaced += old_buckets + _sessions(write, sample_type, run, sessions)
        wanted += new_buckets + [sample for sample in group if not sent.is_bucket(sample.uuid)]
    displaced += samples.find(write, [sample.former_uuid for sample in wanted if sample.former_uuid])
    by_uuid = {sample.uuid: sample for sample in wanted}
    earlier = samples.find(write, list(by_uuid))
    changed = _changed(write, earlier, by_uuid)
    unchanged = {row.uuid for row in earlier} - {row.uuid for row in changed}
    return Plan(
        [sample for sample in wanted if sample.uuid not in unchanged],
        changed + [row for row in displaced if row.uuid not in by_uuid],
    )


def _changed(write: Write, earlier: list[StoredSample], new: dict[bytes, SentSample]) -> list[StoredSample]:
    """A bucket's list of sources changes as devices join in, which alone is no change."""
    if not earlier:
        return []
    sql = "SELECT id, metadata_values FROM ingest_sample WHERE id"
    metadata: dict[int, str | None] = dict(select_in(sql, [], [row.id for row in earlier]))
    undoing = Import.objects.filter(person=write.person, state=Import.State.UNDOING)
    about_to_go = set(undoing.values_list("pk", flat=True))

    def is_same(row: StoredSample, sample: SentSample) -> bool:
        if sample.maybe_partial:
            sample.metadata_values = _wider_extremes(metadata[row.id], sample)
        return (
            (sample.undated or (row.start_us, row.end_us) == (sample.start, sample.end))
            and (row.value, metadata[row.id]) == (sample.value, sample.metadata_values)
            and row.imported_by_id not in about_to_go
            and (not sample.detail or DETAILS[row.kind].objects.filter(pk=row.id, **sample.detail).exists())
        )

    return [row for row in earlier if not is_same(row, new[row.uuid])]


def _wider_extremes(stored: str | None, sample: SentSample) -> str | None:
    if not (stored and sample.metadata_values and sample.traits.metadata_keys == _EXTREMES):
        return sample.metadata_values
    both = [value for value in decode(stored) + decode(sample.metadata_values) if type(value) is float]
    return json_text([min(both), max(both)])


def _buckets(
    sample_type: SampleType, sender: Sender, new: list[SentSample]
) -> tuple[list[SentSample], list[StoredSample]]:
    """The new buckets that count, and the stored ones that cover the same time."""
    intervals = [(sample.start, sample.end) for sample in new] if sample_type.has_buckets else []
    rows = samples.overlapping(sample_type, intervals, _OF_SENDER, sent.prefix(sender, Form.INTERVAL))
    if not rows:
        return new, []
    adds_up, stored = sample_type.daily == "sum", _Pieces(list(map(_stored_piece, rows)))
    pieces = {sample.uuid: _narrowed(_new_piece(sample), stored, adds_up) for sample in new}

    if doubtful := [sample.uuid for sample in new if sample.maybe_partial and adds_up]:
        whole = _Pieces([piece for uuid, piece in pieces.items() if uuid not in doubtful])
        for uuid in doubtful:
            own = _Pieces([pieces[uuid]])
            rivals = [old.value for old in stored.by_middle if own.meet(old) and not whole.meet(old)]
            if pieces[uuid].value < rules.total(rivals):
                del pieces[uuid]

    later = _Pieces(list(pieces.values()))
    others = (row for row in rows if row.uuid not in pieces)
    displaced = [row for row in others if _is_displaced(_stored_piece(row), later, adds_up)]
    return [sample for sample in new if sample.uuid in pieces], displaced


def _narrowed(piece: _Piece, stored: _Pieces, adds_up: bool) -> _Piece:
    """A bucket of guessed length that cannot be the sum of the stored ones inside it is as short as they."""
    parts = stored.parts_of(piece) if sent.has_form(piece.uuid, Form.GUESSED) else []
    values = [part.value for part in parts]
    if not parts or (
        _reaches(piece.value, rules.total(values)) if adds_up else _is_among(piece.value, values)
    ):
        return piece
    return piece._replace(end=piece.start + 1)


def _is_displaced(old: _Piece, later: _Pieces, adds_up: bool) -> bool:
    """A minute that starts on the hour is guessed to be an hour. The minutes after it must not replace it."""
    is_doubtful = sent.has_form(old.uuid, Form.GUESSED) and old.length <= HOUR
    parts = later.parts_of(old) if is_doubtful else []
    if not parts or any(part.start == old.start for part in parts):
        return later.meet(old)
    values = [part.value for part in parts]
    return _reaches(rules.total(values), old.value) if adds_up else _is_among(old.value, values)


def _reaches(later: float, earlier: float) -> bool:
    """The total of the same time can only have grown."""
    return later >= earlier - abs(earlier) * twins.TOLERANCE


def _is_among(mean: float, values: Sequence[float]) -> bool:
    return _reaches(mean, min(values)) and _reaches(max(values), mean)


def _sessions(
    write: Write, sample_type: SampleType, run: Import, new: list[SentSample]
) -> list[StoredSample]:
    """The rows of the stored sessions that the new ones revise.

    Each app's version of a night is kept, since the best one counts. A workout is kept once.
    """
    if not new:
        return []
    near = [(sample.start - DAY, sample.end + DAY) for sample in new]
    rows = samples.overlapping(
        sample_type, near, _OF_SENDER, sent.prefix(Sender(run.sender or 0), Form.SESSION)
    )
    columns = shared_columns(write, list({sample.traits for sample in new}), run.pk)
    is_workout = new[0].traits.kind == Kind.WORKOUT
    # It sends a night's stages one by one, so its time in bed may come without them.
    is_piecemeal = run.sender == Sender.AUTO_EXPORT

    def version(source_id: int, stage: float | None) -> Hashable:
        return None if is_workout else (source_id, is_piecemeal and stage == IN_BED)

    by_app: dict[Hashable, tuple[list[_Piece], list[StoredSample]]] = defaultdict(lambda: ([], []))
    for sample in new:
        by_app[version(columns[sample.traits].source_id, sample.value)][0].append(_new_piece(sample))
    for row in rows:
        by_app[version(row.source_id, row.value)][1].append(row)
    revised = []
    for pieces, own in by_app.values():
        # The second round finds the stages of an old night that lie outside the new one.
        touched = list(filter(_Pieces(pieces).meet, map(_stored_piece, own)))
        both = _Pieces(pieces + touched)
        revised += [row for row in own if both.meet(_stored_piece(row))]
    return revised


def _new_piece(sample: SentSample) -> _Piece:
    return _Piece(sample.start, sample.end, sample.value or 0, sample.uuid)


def _stored_piece(row: StoredSample) -> _Piece:
    return _Piece(row.start_us, row.end_us, row.value or 0, row.uuid)
