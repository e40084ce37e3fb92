"""Gives `ingest.merge` the rows around a write, and stores its verdicts."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from math import inf
from typing import Any

from database.bulk import execute, select_in
from ingest import catalog, feeds, sources
from ingest.days import nights, refresh, stored
from ingest.days.files import Files
from ingest.feeds import Form
from ingest.instants import DAY, MINUTE
from ingest.merge.judge import Judgement
from ingest.merge.rows import Facts, Row, grouped
from ingest.models import Deletion, Kind, SampleType
from ingest.store import samples
from ingest.store.write import Write
from ingest.verdicts import Verdict

_OTHER_HALF = {catalog.SYSTOLIC: catalog.DIASTOLIC, catalog.DIASTOLIC: catalog.SYSTOLIC}
_IS_MARKED = "(verdict > 0 OR restored IS NOT NULL OR source_id IN ({}))"
_ORIGINS = (
    f"SELECT DISTINCT feed, imported_by_id, {_IS_MARKED} FROM ingest_sample WHERE {stored.IN_RANGE} LIMIT 2"
)
# Whether each row is a bucket of this feed, for a minute of its own.
_MINUTES = f"""SELECT COUNT(*) = COUNT(DISTINCT CASE
        WHEN feed = %s AND form = {Form.INTERVAL}
            AND start_us / {MINUTE} * {MINUTE} = start_us AND end_us = start_us + {MINUTE}
            AND NOT {_IS_MARKED} THEN start_us END)
    FROM ingest_sample WHERE {stored.IN_RANGE}"""
_TOMBSTONES = f"SELECT id, start_us, end_us FROM ingest_tombstone WHERE {stored.IN_RANGE}"
_DETAILS = {
    Kind.WORKOUT: "SELECT sample_id, activity_type FROM ingest_workout WHERE sample_id",
    Kind.MEDICATION_DOSE: "SELECT sample_id, medication, status FROM ingest_medicationdose WHERE sample_id",
    Kind.STATE_OF_MIND: "SELECT sample_id, kind, valence FROM ingest_stateofmind WHERE sample_id",
}


def judge(write: Write) -> None:
    for type_id, days in list(write.unjudged.items()):
        if other_half := _other_half(write, write.types.by_id[type_id]):
            write.unjudged[other_half.pk] |= days
    for type_id, days in list(write.unjudged.items()):
        for rows, judgement in _judgements(write, write.types.by_id[type_id], set(days)):
            changed = defaultdict(list)
            for row in rows:
                if (verdict := judgement.verdicts.get(row.id, Verdict.SHOWN)) != row.verdict:
                    changed[verdict].append(row)
                    write.verdicts[row.uuid] = verdict
            for verdict, alike in changed.items():
                samples.restate(write, alike, verdict=verdict.value)
    write.unjudged.clear()


def copies_of(write: Write, deleted: Sequence[Row]) -> list[Row]:
    """The rows that are hidden because they repeat these deleted ones, which have one type."""
    ids, days = {row.id for row in deleted}, {row.start // DAY for row in deleted}
    found = {
        row.id: row
        for rows, judgement in _judgements(write, write.types.by_id[deleted[0].type_id], days)
        for row in rows
        if any(original.id in ids for original in judgement.repeats.get(row.id, ()))
    }
    return list(found.values())


def sport(activity_type: str) -> str | None:
    """None for a name that says nothing, which a copy of any sport may have."""
    return None if activity_type == "other" or activity_type.startswith("activity_") else activity_type


def _judgements(
    write: Write, sample_type: SampleType, days: set[int]
) -> Iterator[tuple[list[Row], Judgement]]:
    """For each run of UTC days, the rows whose verdicts a change in it can alter."""
    left_out = sources.left_out_ids(write.person)
    reach = max(stored.reach(sample_type), nights.MARGIN if sample_type.daily == "sleep" else 0)
    for first, last in refresh.runs(days, refresh.longest_run(sample_type)):
        start, end = first * DAY - reach, (last + 1) * DAY + reach
        # Those verdicts depend on the verdicts of rows nearby, and so on the rows near those.
        around = start - 2 * reach, end + 2 * reach
        if (sample_type.is_mixed or left_out) and not _is_plain(sample_type, start, end, left_out):
            rows = stored.between(sample_type, *around)
            judgement = Judgement(rows, _facts(write, sample_type, rows, around, left_out))
            yield [row for row in rows if start <= row.start < end], judgement


def _is_plain(sample_type: SampleType, start: int, end: int, left_out: Collection[int]) -> bool:
    """Whether only the phone, one export or one app's minutes have rows here, and nothing can hide them."""
    marked, params = ", ".join(map(str, [0, *left_out])), [sample_type.pk, start, end]
    origins = execute(_ORIGINS.format(marked), params)
    if not origins:
        return True
    number, import_id, is_marked = origins[0]
    if len(origins) > 1 or is_marked:
        return False
    feed = feeds.of_sample(number, import_id)
    if feed is feeds.PHONE:
        return True
    if feed.comes_in_files:
        has_no_rivals = Files(sample_type.person_id).is_one_file([import_id])
    else:
        has_no_rivals = feed.merges_sources and execute(_MINUTES.format(marked), [number, *params])[0][0]
    return has_no_rivals and not _tombstones(sample_type, (start, end))


def _facts(
    write: Write, sample_type: SampleType, rows: list[Row], span: tuple[int, int], left_out: set[int]
) -> Facts:
    facts = Facts(sample_type.daily, write.person.zone, left_out=left_out)
    names = select_in(
        "SELECT id, name FROM ingest_source WHERE id", [], list({row.source_id for row in rows})
    )
    facts.source_names = {pk: sources.plain_name(name) for pk, name in names}
    if deletion_ids := {row.deletion_id for row in rows if row.deletion_id}:
        deletions = Deletion.objects.filter(pk__in=deletion_ids).values_list("pk", "after_id", "large")
        facts.after_ids = {pk: after_id for pk, after_id, _ in deletions}
        facts.large = {pk for pk, _, large in deletions if large}
    added_by = {row.id: row.imported_by_id or 0 for row in rows if row.feed.comes_in_files}
    facts.files = Files(write.person.pk).where_several(added_by)
    facts.tombstones = _tombstones(sample_type, span)
    other_half = _other_half(write, sample_type)
    facts.details = _partners(rows, stored.between(other_half, *span)) if other_half else _details(rows)
    return facts


def _tombstones(sample_type: SampleType, span: tuple[int, int]) -> list[Row]:
    found = execute(_TOMBSTONES, [sample_type.pk, *span])
    return [
        Row(feeds.PHONE, Form.SAMPLE, -pk, b"", sample_type.pk, start, end, None) for pk, start, end in found
    ]


def _details(rows: list[Row]) -> dict[int, tuple[Any, ...]]:
    found: dict[int, tuple[Any, ...]] = {}
    for kind, sql in _DETAILS.items():
        for pk, name, *rest in select_in(sql, [], [row.id for row in rows if row.kind == kind]):
            found[pk] = (sport(name),) if kind == Kind.WORKOUT else (name and name.casefold(), *rest)
    return found


def _other_half(write: Write, sample_type: SampleType) -> SampleType | None:
    identifier = _OTHER_HALF.get(sample_type.identifier)
    return write.types.if_stored(identifier) if identifier else None


def _partners(rows: list[Row], others: list[Row]) -> dict[int, tuple[Any, ...]]:
    """The value of each blood pressure's other half. Several at one instant pair in the order they came."""

    def reading(row: Row) -> Hashable:
        return row.start, row.source_id, row.feed, row.form

    halves = grouped(sorted(others, key=lambda row: row.id, reverse=True), reading)
    return {
        row.id: (left.pop().value if (left := halves.get(reading(row))) else inf,)
        for row in sorted(rows, key=lambda row: row.id)
    }
