"""Reads a cumulative type's rows and ranks their sources, to total them by day or by hour."""

from collections import defaultdict
from collections.abc import Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from accounts.models import Person
from database.bulk import execute, select_in
from ingest import catalog, feeds, sources
from ingest.days import stored
from ingest.feeds import Feed, Form
from ingest.instants import MINUTE
from ingest.merge import overlaps, rules, sums
from ingest.merge.buckets import LONGEST_DAY, SHORTEST_DAY, finest_first
from ingest.merge.intervals import Interval
from ingest.merge.rows import Row, grouped
from ingest.merge.rules import Reading
from ingest.models import Kind, SampleType
from ingest.verdicts import LAST_COUNTED, Verdict

_SAMPLES = f"""SELECT start_us, end_us, value, source_id, device_id, CAST(user_entered AS INTEGER), {{}}
    FROM ingest_sample WHERE {stored.IN_RANGE} AND kind = {Kind.QUANTITY} AND value IS NOT NULL
        AND {stored.IS_PLAIN}"""
# The UUID's start, which holds the lane. Parts of a longer sample get one byte, for a lane of their own.
_LANE = f"""CASE WHEN imported_by_id IS NOT NULL THEN substr(uuid, 1, {feeds.IMPORT_LANE_BYTES})
    WHEN verdict = {Verdict.PART} THEN substr(uuid, 1, 1) END"""
_PARTS = b"parts"
_TYPED = feeds.sender_lane(Feed.BY_HAND, Form.SAMPLE)
_ANDROID = [feeds.sender_lane(Feed.HEALTH_CONNECT, form) for form in (Form.SAMPLE, Form.SESSION)]
# How long a point of movement is taken to last. A phone records steps in pieces of about this.
_POINT_LENGTH = 10 * MINUTE


class Total(NamedTuple):
    value: float
    # Whether an Android phone calculated it.
    is_the_phones: bool


class _Recorder(NamedTuple):
    source_id: int
    device_id: int | None
    by_hand: bool
    lane: bytes


class Totals:
    """For one person, within one transaction or request. It remembers the sources that it has looked up."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self.identities: dict[int, sources.Identity] = {}
        self.devices: dict[int | None, str | None] = {None: None}

    def between(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Total]:
        """The total between each two neighbouring instants, keyed by the index of the first."""
        by_recorder = self._read(sample_type, edges)
        typed = [by_recorder.pop(key) for key in list(by_recorder) if key.lane == _TYPED]
        sent = stored.sent_around(sample_type, edges[0], edges[-1], self.person.zone)
        if catalog.is_movement(sample_type.identifier):
            sent += _take_whole_days(by_recorder)
        if sample_type.identifier == catalog.WALKING_DISTANCE:
            sent = self._without_sports(sent)
        pieces, from_phone = sums.shares(self._ranked(by_recorder, edges, sample_type), edges), set()
        for index, rows in stored.by_interval(sent, edges).items():
            span = edges[index], edges[index + 1]
            own = [row for row in rows if row.form == Form.DAY_TOTAL and row.verdict <= LAST_COUNTED]
            if own and not sample_type.ignores_totals:
                pieces[index] = [(*span, own[0].value or 0)]
                from_phone.add(index)
            else:
                others = [row for row in rows if row.form != Form.DAY_TOTAL]
                pieces[index] = _with_sent(pieces.get(index, []), others, span, sample_type)
        # What was typed into the console is in no app's buckets, so it comes on top.
        for index, added in sums.shares(typed, edges).items():
            pieces[index] = pieces.get(index, []) + added
        return {
            index: Total(rules.total([piece[2] for piece in parts]), index in from_phone)
            for index, parts in pieces.items()
            if parts
        }

    def _without_sports(self, sent: list[Row]) -> list[Row]:
        """Android's totals of distance include what it has sent of rides, swims and rows."""
        android = [row for row in sent if row.feed == Feed.HEALTH_CONNECT]
        if not android:
            return sent
        span = min(row.start for row in android), max(row.end for row in android)
        ridden: list[Reading] = []
        for sport in SampleType.objects.filter(
            person=self.person, identifier__in=catalog.SPORT_DISTANCES.values()
        ):
            own = {key: readings for key, readings in self._read(sport, span).items() if key.lane in _ANDROID}
            ridden += sums.shares(self._ranked(own, span, sport), span).get(0, [])

        def walked(row: Row) -> Row:
            inside = rules.total(piece[2] for piece in sums.shares([ridden], row.span).get(0, []))
            return row._replace(value=max((row.value or 0) - inside, 0))

        return [walked(row) if ridden and row.feed == Feed.HEALTH_CONNECT else row for row in sent]

    def _read(self, sample_type: SampleType, edges: Sequence[int]) -> dict[_Recorder, list[Reading]]:
        span = edges[0] - sample_type.longest_us, edges[-1]
        sql = _SAMPLES.format(_LANE if sample_type.is_mixed else "NULL")
        found = defaultdict(list)
        rows = execute(sql, [sample_type.pk, *span, feeds.BUCKET_MARK])
        for start, end, value, source_id, device_id, by_hand, mark in rows:
            found[source_id, device_id, by_hand, mark].append((start, end, value))
        by_recorder: dict[_Recorder, list[Reading]] = defaultdict(list)
        for (source_id, device_id, by_hand, mark), readings in found.items():
            lane = _PARTS if mark and len(mark) == 1 else feeds.lane_of(mark or feeds.PHONE_LANE)
            by_recorder[_Recorder(source_id, device_id, by_hand, lane)] += readings
        return by_recorder

    def _ranked(
        self, by_recorder: dict[_Recorder, list[Reading]], edges: Sequence[int], sample_type: SampleType
    ) -> list[list[Reading]]:
        """The readings of each source, best source first."""
        self._look_up(list(by_recorder))
        by_rank: dict[Any, dict[bytes, list[Reading]]] = defaultdict(lambda: defaultdict(list))
        for recorder, readings in by_recorder.items():
            source, device = self.identities[recorder.source_id], self.devices[recorder.device_id]
            rank = sources.rank(source, device, recorder.by_hand, self.person.source_order)
            if recorder.lane in _ANDROID and catalog.is_movement(sample_type.identifier):
                readings = overlaps.one_device(readings)
            by_rank[rank][recorder.lane] += readings
        return [_one_source(list(by_rank[rank].values()), edges) for rank in sorted(by_rank)]

    def _look_up(self, recorders: list[_Recorder]) -> None:
        if source_ids := {recorder.source_id for recorder in recorders} - self.identities.keys():
            self.identities |= sources.identities(self.person.pk, source_ids)
        device_ids = list({recorder.device_id for recorder in recorders} - self.devices.keys())
        sql = "SELECT id, name FROM ingest_device WHERE person_id = %s AND id"
        self.devices.update(select_in(sql, [self.person.pk], device_ids))


def _take_whole_days(by_recorder: dict[_Recorder, list[Reading]]) -> list[Row]:
    """An Android app's record that spans a day is that day's total, so it is weighed like a bucket."""
    lane, found = feeds.sender_lane(Feed.HEALTH_CONNECT, Form.INTERVAL), []
    for recorder in (recorder for recorder in by_recorder if recorder.lane in _ANDROID):
        # Such a day ends a moment before midnight.
        parts = grouped(
            by_recorder[recorder], lambda one: SHORTEST_DAY - MINUTE <= one[1] - one[0] <= LONGEST_DAY
        )
        by_recorder[recorder] = parts.get(False, [])
        days = overlaps.one_device(parts.get(True, []))
        found += [Row(lane, 0, b"", 0, *reading, recorder.source_id) for reading in days]
    return found


def _one_source(lanes: list[list[Reading]], edges: Sequence[int]) -> list[Reading]:
    """HealthKit condenses a workout's samples later, so two lanes can hold them in different pieces."""
    if len(lanes) == 1:
        return lanes[0]
    found = [one for lane in lanes for one in lane if not sums.is_spread(one)]
    # Cut at the edges first, so that a day's total depends on no other day's rows.
    cut = [sums.shares([list(filter(sums.is_spread, lane))], edges) for lane in lanes]
    for index in {index for lane in cut for index in lane}:
        rivals = [sorted(lane[index]) for lane in cut if index in lane]
        found += overlaps.largest(sorted(rivals, key=lambda own: (max(e - s for s, e, _ in own), own)))
    return found


def _with_sent(
    pieces: list[Reading], rows: list[Row], span: Interval, sample_type: SampleType
) -> list[Reading]:
    """Weigh a sender's points and buckets against the samples of one day or hour."""
    is_movement = catalog.is_movement(sample_type.identifier)

    def reading(row: Row) -> Reading:
        end = row.end if row.is_bucket else row.start + _POINT_LENGTH
        return overlaps.whole(max(row.start, span[0]), min(end, span[1]), row.value or 0)

    rivals = []
    for row in sorted(rows, key=finest_first):
        if not row.is_bucket and not is_movement:
            pieces += [(row.start, row.start, row.value or 0)] if row.is_shown else []
        # A lane of points keeps its copies, or it would lose against samples that it holds too.
        elif row.verdict <= LAST_COUNTED or row.verdict == Verdict.COPY:
            rivals.append(row)
    lanes = [list(map(reading, own)) for own in grouped(rivals, attrgetter("strand")).values()]
    return overlaps.largest([pieces, *lanes])
