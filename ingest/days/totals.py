"""Totals a cumulative type by day or by hour, from its samples and from what other apps sent."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

from accounts.models import Person
from ingest import catalog
from ingest.days import minutes, named, recorders, stored
from ingest.days.files import Files
from ingest.days.ranking import Ranking
from ingest.days.recorders import ByRecorder
from ingest.feeds import Form
from ingest.instants import MINUTE
from ingest.merge import overlaps, rules, sums
from ingest.merge.buckets import LONGEST_DAY, SHORTEST_DAY, finest_first
from ingest.merge.intervals import Interval
from ingest.merge.rows import Row, grouped
from ingest.merge.rules import Reading
from ingest.models import SampleType
from ingest.verdicts import COUNTED, Verdict

# How long a point of movement is taken to last. A phone records steps in pieces of about this.
_POINT_LENGTH = 10 * MINUTE


class Total(NamedTuple):
    # What phones and apps have recorded, and what was typed into the console. They add up.
    recorded: list[Reading]
    typed: list[Reading]
    # Whether `recorded` is a phone's own total of the day.
    is_the_phones: bool


class Totals:
    """For one person, within one transaction or request."""

    def __init__(self, person: Person) -> None:
        self.person = person
        self.files = Files(person.pk)
        self.ranking = Ranking(person)

    def between(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Total]:
        """What adds up between each two neighbouring instants, keyed by the index of the first."""
        lone_minutes = minutes.alone(sample_type, edges)
        if lone_minutes is None:
            return self._weighed(sample_type, edges)
        return {
            index: Total(of_interval.readings(), [], is_the_phones=False)
            for index, of_interval in lone_minutes.items()
        }

    def _weighed(self, sample_type: SampleType, edges: Sequence[int]) -> dict[int, Total]:
        by_recorder = recorders.read(sample_type, edges[0], edges[-1], self.files)
        typed = sums.shares(_take_typed(by_recorder), edges)

        sent_rows = stored.sent_around(sample_type, edges[0], edges[-1], self.person.zone)
        if catalog.is_movement(sample_type.identifier):
            sent_rows += _take_whole_days(by_recorder)
        if sample_type.identifier == catalog.WALKING_DISTANCE:
            sent_rows = self._without_sports(sent_rows)
        sent = stored.by_interval(sent_rows, edges)

        sampled = self.ranking.shares(sample_type, by_recorder, edges)

        totals = {}
        for index in sampled.keys() | sent.keys() | typed.keys():
            span = edges[index], edges[index + 1]
            rows = sent.get(index, [])
            day_total = _day_total(sample_type, rows)
            if day_total:
                recorded = [(*span, day_total.value or 0)]
            else:
                recorded = self._recorded(sample_type, sampled.get(index, {}), rows, span)
            if recorded or index in typed:
                totals[index] = Total(recorded, typed.get(index, []), is_the_phones=bool(day_total))
        return totals

    def _recorded(
        self, sample_type: SampleType, sampled: dict[str, list[Reading]], rows: list[Row], span: Interval
    ) -> list[Reading]:
        """What adds up in one day or hour. A bucket stands only for the sources that it names."""
        if catalog.is_movement(sample_type.identifier):
            # Whichever device recorded them, they are the same steps.
            groups = [named.together(sampled, rows)]
        else:
            rows = [row for row in rows if row.verdict in COUNTED]
            groups = named.apart(sampled, rows, self.ranking.labels({row.source_id for row in rows}))
        recorded = []
        for group in groups:
            recorded += _with_sent(sample_type, group.sampled, group.sent, span)
        return recorded

    def _without_sports(self, sent: list[Row]) -> list[Row]:
        """Take rides, swims and rows out of the totals of a feed that sends every distance as walking."""
        mixed = [row for row in sent if row.feed.has_one_distance]
        if not mixed:
            return sent
        span = min(row.start for row in mixed), max(row.end for row in mixed)
        sports = self._sport_distances(span)
        walked = []
        for row in sent:
            if sports and row.feed.has_one_distance:
                inside = rules.sum_of(sums.shares([sports], row.span).get(0, []))
                row = row._replace(value=max((row.value or 0) - inside, 0))
            walked.append(row)
        return walked

    def _sport_distances(self, span: Interval) -> list[Reading]:
        """The distances of such feeds that are stored under a sport's own type."""
        distances: list[Reading] = []
        identifiers = catalog.SPORT_DISTANCES.values()
        for sport in SampleType.objects.filter(person=self.person, identifier__in=identifiers):
            by_recorder = {}
            for recorder, readings in recorders.read(sport, *span, self.files).items():
                if recorder.feed.has_one_distance:
                    by_recorder[recorder] = readings
            for pieces in self.ranking.shares(sport, by_recorder, span).get(0, {}).values():
                distances += pieces
        return distances


def _take_typed(by_recorder: ByRecorder) -> list[list[Reading]]:
    """Remove and return what was typed into the console. It is in nobody's totals, so it comes on top."""
    typed = []
    for recorder in list(by_recorder):
        if recorder.feed.is_only_here:
            typed.append(by_recorder.pop(recorder))
    return typed


def _take_whole_days(by_recorder: ByRecorder) -> list[Row]:
    """Remove the records that are really a day's total, and return them as buckets."""
    # A later file may have a fuller total of the same day, so the files are taken together.
    whole_days: ByRecorder = {}
    for recorder, readings in by_recorder.items():
        if not recorder.feed.mixes_devices:
            continue
        by_recorder[recorder] = [reading for reading in readings if not _spans_a_day(reading)]
        whole_days.setdefault(recorder._replace(files=frozenset()), []).extend(filter(_spans_a_day, readings))
    buckets = []
    for recorder, readings in whole_days.items():
        for day in overlaps.one_device(readings):
            buckets.append(Row(recorder.feed, Form.INTERVAL, 0, b"", 0, *day, recorder.source_id))
    return buckets


def _spans_a_day(reading: Reading) -> bool:
    start, end, _ = reading
    # Such a day ends a moment before midnight.
    return SHORTEST_DAY - MINUTE <= end - start <= LONGEST_DAY


def _day_total(sample_type: SampleType, rows: list[Row]) -> Row | None:
    """The row that is a phone's own total of the day, if one counts."""
    if sample_type.ignores_totals:
        return None
    for row in rows:
        if row.form == Form.DAY_TOTAL and row.verdict in COUNTED:
            return row
    return None


def _with_sent(
    sample_type: SampleType, sampled: list[Reading], rows: list[Row], span: Interval
) -> list[Reading]:
    """What adds up once an app's points and buckets are weighed against the samples of their time."""
    if not rows:
        return sampled
    is_movement = catalog.is_movement(sample_type.identifier)
    singles = list(sampled)
    rivals = []
    for row in sorted(rows, key=finest_first):
        if row.form == Form.DAY_TOTAL:
            continue
        if not row.is_bucket and not is_movement:
            # A drink or a dose is one more entry. Only movement is recorded by two devices at once.
            if row.is_shown:
                singles.append((row.start, row.start, row.value or 0))
        elif row.verdict in COUNTED or row.verdict == Verdict.COPY:
            # A series of points keeps its copies, or it would lose against samples that it holds too.
            rivals.append(row)

    versions = [singles]
    for series in grouped(rivals, _series).values():
        versions.append([_as_reading(row, span) for row in series])
    return overlaps.largest(versions)


def _series(row: Row) -> Hashable:
    """Buckets and points add up within a series, and are weighed against those of other series."""
    if row.is_bucket and row.feed.merges_sources:
        # The sources that it names change from one bucket to the next.
        return row.feed, row.form, row.length, None, row.records
    return row.feed, row.form, row.length, row.source_id, row.records


def _as_reading(row: Row, span: Interval) -> Reading:
    end = row.end if row.is_bucket else row.start + _POINT_LENGTH
    return overlaps.whole(max(row.start, span[0]), min(end, span[1]), row.value or 0)
