"""Reads a cumulative type's rows and ranks their sources, to total them by day or by hour."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

from accounts.models import Person
from database.bulk import execute, select_in
from ingest import catalog, feeds, sources
from ingest.days import stored
from ingest.days.files import Files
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
# How each sample came, and its id. The second is for a type that only the phone has.
_ORIGIN = f"feed, form, imported_by_id, CASE WHEN verdict = {Verdict.PART} THEN 1 END, id"
_NO_ORIGIN = "NULL, NULL, NULL, NULL, NULL"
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
    feed: Feed
    form: int | None
    # A part of a longer sample, which is weighed against that.
    is_part: bool
    # The keys of the imported files that have its samples. Empty if that makes no difference.
    files: frozenset[int]


class Totals:
    """For one person, within one transaction or request. It remembers the sources that it has looked up."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self.files = Files(person.pk)
        self.identities: dict[int, sources.Identity] = {}
        self.devices: dict[int | None, str | None] = {None: None}

    def between(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Total]:
        """The total between each two neighbouring instants, keyed by the index of the first."""
        by_recorder = self._read(sample_type, edges)
        typed = [by_recorder.pop(key) for key in list(by_recorder) if key.feed.is_only_here]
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
        android = [row for row in sent if row.feed.has_one_distance]
        if not android:
            return sent
        span = min(row.start for row in android), max(row.end for row in android)
        ridden: list[Reading] = []
        for sport in SampleType.objects.filter(
            person=self.person, identifier__in=catalog.SPORT_DISTANCES.values()
        ):
            own = {
                key: readings
                for key, readings in self._read(sport, span).items()
                if key.feed.has_one_distance
            }
            ridden += sums.shares(self._ranked(own, span, sport), span).get(0, [])

        def walked(row: Row) -> Row:
            inside = rules.total(piece[2] for piece in sums.shares([ridden], row.span).get(0, []))
            return row._replace(value=max((row.value or 0) - inside, 0))

        return [walked(row) if ridden and row.feed.has_one_distance else row for row in sent]

    def _read(self, sample_type: SampleType, edges: Sequence[int]) -> dict[_Recorder, list[Reading]]:
        span = edges[0] - sample_type.longest_us, edges[-1]
        sql = _SAMPLES.format(_ORIGIN if sample_type.is_mixed else _NO_ORIGIN)
        rows_by_columns = grouped(execute(sql, [sample_type.pk, *span]), itemgetter(slice(3, -1)))
        added_by: dict[int, int] = {}
        for (*_, number, _, import_id, _), rows in rows_by_columns.items():
            if feeds.of_sample(number, import_id).comes_in_files:
                added_by |= dict.fromkeys(map(itemgetter(-1), rows), import_id)
        files = self.files.where_several(added_by)

        by_recorder: dict[_Recorder, list[Reading]] = defaultdict(list)
        for (
            source_id,
            device_id,
            by_hand,
            number,
            form,
            import_id,
            is_part,
        ), rows in rows_by_columns.items():
            feed = feeds.of_sample(number, import_id)
            recorder = _Recorder(source_id, device_id, by_hand, feed, form, bool(is_part), frozenset())
            if not files:
                by_recorder[recorder] += [row[:3] for row in rows]
                continue
            for keys, alike in grouped(rows, lambda row: files.get(row[-1], frozenset())).items():
                by_recorder[recorder._replace(files=keys)] += [row[:3] for row in alike]
        return by_recorder

    def _ranked(
        self, by_recorder: dict[_Recorder, list[Reading]], edges: Sequence[int], sample_type: SampleType
    ) -> list[list[Reading]]:
        """The readings of each source, best source first."""
        self._look_up(list(by_recorder))
        by_rank: dict[Any, dict[_Recorder, list[Reading]]] = defaultdict(dict)
        for recorder, readings in by_recorder.items():
            source, device = self.identities[recorder.source_id], self.devices[recorder.device_id]
            rank = sources.rank(source, device, recorder.by_hand, self.person.source_order)
            if recorder.feed.mixes_devices and catalog.is_movement(sample_type.identifier):
                readings = overlaps.one_device(readings)
            by_rank[rank][recorder] = readings
        return [_one_source(by_rank[rank], edges) for rank in sorted(by_rank)]

    def _look_up(self, recorders: list[_Recorder]) -> None:
        if source_ids := {recorder.source_id for recorder in recorders} - self.identities.keys():
            self.identities |= sources.identities(self.person.pk, source_ids)
        device_ids = list({recorder.device_id for recorder in recorders} - self.devices.keys())
        sql = "SELECT id, name FROM ingest_device WHERE person_id = %s AND id"
        self.devices.update(select_in(sql, [self.person.pk], device_ids))


def _take_whole_days(by_recorder: dict[_Recorder, list[Reading]]) -> list[Row]:
    """An Android app's record that spans a day is that day's total, so it is weighed like a bucket."""
    found = []
    for recorder in (recorder for recorder in by_recorder if recorder.feed.mixes_devices):
        # Such a day ends a moment before midnight.
        parts = grouped(
            by_recorder[recorder], lambda one: SHORTEST_DAY - MINUTE <= one[1] - one[0] <= LONGEST_DAY
        )
        by_recorder[recorder] = parts.get(False, [])
        days = overlaps.one_device(parts.get(True, []))
        found += [
            Row(recorder.feed, Form.INTERVAL, 0, b"", 0, *reading, recorder.source_id) for reading in days
        ]
    return found


def _one_source(by_recorder: dict[_Recorder, list[Reading]], edges: Sequence[int]) -> list[Reading]:
    """The readings of one source that add up.

    HealthKit condenses a workout's samples later, so two feeds or files can hold them in different pieces.
    Each is a version of the source's readings, and where they overlap the largest counts.
    """
    versions: dict[tuple[Feed, int | None, bool, int | None], list[Reading]] = defaultdict(list)
    for recorder, readings in by_recorder.items():
        for file_key in recorder.files or [None]:
            versions[recorder.feed, recorder.form, recorder.is_part, file_key] += readings
    if len(versions) == 1:
        return versions.popitem()[1]
    found = [one for readings in by_recorder.values() for one in readings if not sums.is_spread(one)]
    # Cut at the edges first, so that a day's total depends on no other day's rows.
    by_interval: dict[int, list[tuple[Feed, list[Reading]]]] = defaultdict(list)
    for (feed, *_), readings in versions.items():
        for index, pieces in sums.shares([list(filter(sums.is_spread, readings))], edges).items():
            by_interval[index].append((feed, sorted(pieces)))
    for candidates in by_interval.values():
        rivals = _fullest(candidates)
        found += overlaps.largest(sorted(rivals, key=lambda own: (max(e - s for s, e, _ in own), own)))
    return found


def _fullest(versions: list[tuple[Feed, list[Reading]]]) -> list[list[Reading]]:
    """The versions, without those of files that another file of their feed repeats whole."""
    kept: list[tuple[Feed, list[Reading]]] = []
    for feed, readings in sorted(versions, key=lambda version: -len(version[1])):
        longer = [other for other_feed, other in kept if other_feed is feed and feed.comes_in_files]
        if not any(Counter(readings) <= Counter(other) for other in longer):
            kept.append((feed, readings))
    return [readings for _, readings in kept]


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
