"""Gives `ingest.merge` the rows around a write, and stores its verdicts."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from math import inf
from typing import Any

from django.db.models import QuerySet

from database.bulk import execute, select_in
from ingest import catalog, feeds, sources
from ingest.days import minutes, nights, refresh, stored
from ingest.days.files import Files
from ingest.feeds import Form
from ingest.instants import DAY
from ingest.merge import roundings
from ingest.merge.judge import Judgement
from ingest.merge.rows import Facts, Row, Trace, grouped
from ingest.models import Deletion, Kind, Sample, SampleType, Tombstone
from ingest.store import samples, versions
from ingest.store.write import Write
from ingest.verdicts import COUNTED, Verdict

_OTHER_HALF = {catalog.SYSTOLIC: catalog.DIASTOLIC, catalog.DIASTOLIC: catalog.SYSTOLIC}
# Whether a row has a verdict, or is about to get one. The gap is for the ids of the left-out sources.
_IS_MARKED = f"(verdict <> {Verdict.SHOWN} OR restored IS NOT NULL OR source_id IN ({{}}))"
_ORIGINS = (
    f"SELECT DISTINCT feed, imported_by_id, {_IS_MARKED} FROM ingest_sample WHERE {stored.IN_RANGE} LIMIT 2"
)
# Whether each row is a bucket of this feed, for a minute of its own.
_MINUTES = f"""SELECT COUNT(*) = COUNT(DISTINCT CASE
        WHEN feed = %s AND {minutes.IS_MINUTE} AND NOT {_IS_MARKED} THEN start_us END)
    FROM ingest_sample WHERE {stored.IN_RANGE}"""
_ANY_TOMBSTONE = f"SELECT 1 FROM ingest_tombstone WHERE {stored.IN_RANGE} LIMIT 1"
_DETAILS = {
    Kind.WORKOUT: "SELECT sample_id, activity_type FROM ingest_workout WHERE sample_id",
    Kind.MEDICATION_DOSE: "SELECT sample_id, medication, status FROM ingest_medicationdose WHERE sample_id",
    Kind.STATE_OF_MIND: "SELECT sample_id, kind, valence FROM ingest_stateofmind WHERE sample_id",
}


def judge(write: Write) -> None:
    """Judge the days that the write has touched, and store the verdicts that have changed."""
    versions.judge_others_too(write)
    # A blood pressure is a copy only if both of its halves are.
    for type_id, days in list(write.unjudged.items()):
        other_half = _other_half(write, write.types.by_id[type_id])
        if other_half:
            write.unjudged[other_half.pk] |= days
    for type_id, days in list(write.unjudged.items()):
        for rows, judgement in _judgements(write, write.types.by_id[type_id], set(days)):
            _store_verdicts(write, rows, judgement)
    write.unjudged.clear()


def copies_of(write: Write, deleted: Sequence[Row]) -> list[Row]:
    """The rows that are hidden because they repeat these deleted ones, which have one type."""
    sample_type = write.types.by_id[deleted[0].type_id]
    deleted_ids = {row.id for row in deleted}
    days = versions.with_days_of_others(write, sample_type, {row.start // DAY for row in deleted})
    # By id, since two runs of days can share a row.
    copies = {}
    for rows, judgement in _judgements(write, sample_type, days):
        for row in rows:
            originals = judgement.repeats.get(row.id, ())
            if any(original.id in deleted_ids for original in originals):
                copies[row.id] = row
    return list(copies.values())


def about_to_be_hidden(write: Write, sample_type: SampleType, days: set[int]) -> dict[int, set[int]]:
    """By tombstone id, the ids of the samples that count now, and that it would hide on these UTC days."""
    sample_ids = defaultdict(set)
    for rows, judgement in _judgements(write, sample_type, days):
        for row in rows:
            for original in judgement.repeats.get(row.id, ()):
                if row.verdict in COUNTED and original.id in judgement.facts.traces:
                    sample_ids[-original.id].add(row.id)
    return sample_ids


def shown_instead_of(copy: Sample) -> Row | None:
    """The shown row that a hidden copy repeats. It takes no lock, and changes nothing."""
    unsaved = Write(copy.person)
    unsaved.types.load_ids([copy.type_id])
    for _, judgement in _judgements(unsaved, unsaved.types.by_id[copy.type_id], {copy.start_us // DAY}):
        return judgement.shown_instead_of(copy.pk)
    return None


def sport(activity_type: str) -> str | None:
    """The sport that a workout's copy must have. None for a name that says nothing."""
    if activity_type == "other" or activity_type.startswith("activity_"):
        return None
    return activity_type


def _store_verdicts(write: Write, rows: list[Row], judgement: Judgement) -> None:
    changed = defaultdict(list)
    for row in rows:
        verdict = judgement.verdicts.get(row.id, Verdict.SHOWN)
        if verdict != row.verdict:
            changed[verdict].append(row)
            write.verdicts[row.uuid] = verdict
    for verdict, changed_rows in changed.items():
        samples.restate(write, changed_rows, verdict=verdict.value)


def _judgements(
    write: Write, sample_type: SampleType, days: set[int]
) -> Iterator[tuple[list[Row], Judgement]]:
    """For each run of UTC days, the rows whose verdicts a change in it can alter, and their judgement."""
    left_out = sources.left_out_ids(write.person)
    if not sample_type.is_mixed and not left_out:
        return
    reach = _reach(sample_type)
    # As far as the rows that are read below.
    records = versions.around(write, sample_type, days, margin=3 * reach)
    for first_day, last_day in refresh.runs(days, refresh.longest_run(sample_type)):
        start = first_day * DAY - reach
        end = (last_day + 1) * DAY + reach
        if not records and _needs_no_judging(sample_type, start, end, left_out):
            continue
        # Those verdicts depend on the verdicts of rows nearby, and so on the rows near those.
        around = start - 2 * reach, end + 2 * reach
        rows = stored.between(sample_type, *around)
        facts = _facts(write, sample_type, rows, around, left_out)
        facts.versions = records
        judgement = Judgement(rows, facts)
        yield [row for row in rows if start <= row.start < end], judgement


def _reach(sample_type: SampleType) -> int:
    """How far apart two rows can start, and one still decide the other's verdict."""
    coarsest = max(feed.precision for feed in feeds.numbered().values())
    reach = max(stored.reach(sample_type), coarsest)
    if sample_type.daily == "sleep":
        return max(reach, nights.MARGIN)
    return reach


def _needs_no_judging(sample_type: SampleType, start: int, end: int, left_out: Collection[int]) -> bool:
    """Whether only the phone, one file or one app's minutes have rows here, and nothing can hide them."""
    # No source has the id 0. It keeps the list from being empty.
    left_out_sql = ", ".join(map(str, [0, *left_out]))
    params = [sample_type.pk, start, end]
    origins = execute(_ORIGINS.format(left_out_sql), params)
    if not origins:
        return True
    feed_number, import_id, is_marked = origins[0]
    if len(origins) > 1 or is_marked:
        return False
    feed = feeds.of_sample(feed_number, import_id)
    if feed is feeds.PHONE:
        return True
    if execute(_ANY_TOMBSTONE, params):
        return False
    if feed.comes_in_files:
        return Files(sample_type.person_id).is_one_file([import_id])
    if feed.merges_sources:
        return bool(execute(_MINUTES.format(left_out_sql), [feed_number, *params])[0][0])
    return False


def _facts(
    write: Write, sample_type: SampleType, rows: list[Row], span: tuple[int, int], left_out: set[int]
) -> Facts:
    """Read what the merge must know beside the rows themselves."""
    facts = Facts(sample_type.daily, write.person.zone, left_out=left_out)
    facts.has_entries = catalog.has_entries(sample_type.identifier, sample_type.daily)
    facts.roundings = roundings.of_type(sample_type.identifier)

    source_ids = list({row.source_id for row in rows})
    names = select_in("SELECT id, name FROM ingest_source WHERE id", [], source_ids)
    facts.source_names = {pk: sources.plain_name(name) for pk, name in names}

    deletion_ids = {row.deletion_id for row in rows if row.deletion_id}
    if deletion_ids:
        deletions = Deletion.objects.filter(pk__in=deletion_ids).values_list("pk", "after_id", "large")
        facts.after_ids = {pk: after_id for pk, after_id, _ in deletions}
        facts.large = {pk for pk, _, large in deletions if large}

    added_by = {row.id: row.imported_by_id or 0 for row in rows if row.feed.comes_in_files}
    facts.files = Files(write.person.pk).where_several(added_by)

    other_half = _other_half(write, sample_type)
    if other_half:
        facts.details = _values_of_other_halves(rows, stored.between(other_half, *span))
    else:
        facts.details = _details(rows)

    _add_tombstones(facts, sample_type, other_half, span)
    return facts


def _add_tombstones(
    facts: Facts, sample_type: SampleType, other_half: SampleType | None, span: tuple[int, int]
) -> None:
    """Add the expired deletions that start in this time. Their rows have negative ids, unlike any sample."""
    tombstones = list(_tombstones(sample_type, *span))
    other_halves = defaultdict(set)
    if tombstones and other_half:
        for tombstone in _tombstones(other_half, *span):
            other_halves[tombstone.start_us].add(tombstone.fingerprint)
    for tombstone in tombstones:
        start, end = tombstone.start_us, tombstone.end_us
        row = Row(feeds.PHONE, Form.SAMPLE, -tombstone.pk, b"", sample_type.pk, start, end, None)
        facts.tombstones.append(row)
        facts.traces[row.id] = Trace(tombstone.fingerprint, tombstone.spared or (), other_halves[start])


def _tombstones(sample_type: SampleType, start: int, end: int) -> QuerySet[Tombstone]:
    return Tombstone.objects.filter(type=sample_type, start_us__gte=start, start_us__lt=end).order_by("id")


def _details(rows: list[Row]) -> dict[int, tuple[Any, ...]]:
    """By id, what the copy of a workout, a dose or a state of mind must agree in."""
    details: dict[int, tuple[Any, ...]] = {}
    for kind, sql in _DETAILS.items():
        ids = [row.id for row in rows if row.kind == kind]
        for pk, name, *rest in select_in(sql, [], ids):
            if kind == Kind.WORKOUT:
                details[pk] = (sport(name),)
            elif name:
                details[pk] = (name.casefold(), *rest)
            else:
                details[pk] = (name, *rest)
    return details


def _other_half(write: Write, sample_type: SampleType) -> SampleType | None:
    """The diastolic type for the systolic one, and the other way round."""
    if sample_type.identifier not in _OTHER_HALF:
        return None
    return write.types.if_stored(_OTHER_HALF[sample_type.identifier])


def _values_of_other_halves(rows: list[Row], other_halves: list[Row]) -> dict[int, tuple[Any, ...]]:
    """By id, the value of each blood pressure's other half. Several at one instant pair as they came."""

    def reading(row: Row) -> Hashable:
        return row.start, row.source_id, row.feed, row.form

    newest_first = grouped(sorted(other_halves, key=lambda row: row.id, reverse=True), reading)
    values: dict[int, tuple[Any, ...]] = {}
    for row in sorted(rows, key=lambda row: row.id):
        unpaired = newest_first.get(reading(row))
        if unpaired:
            values[row.id] = (unpaired.pop().value,)
        else:
            # Not None, which would agree with any value.
            values[row.id] = (inf,)
    return values
