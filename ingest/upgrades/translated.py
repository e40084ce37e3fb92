"""Repairs of the entries that Health Auto Export sent in a language which was not understood at the time.

The rows are changed where they are. A new row would have a new id, and would raise an alert as news.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from django.db.models import QuerySet

from database.bulk import select_in, update_in
from ingest import feeds
from ingest.batch import Record
from ingest.days import stored
from ingest.feeds import Form
from ingest.feeds.uuids import uuid_for
from ingest.merge.rows import Row, grouped
from ingest.metadata import join_metadata
from ingest.models import SHOWN, Deletion, Kind, MedicationDose, Sample, SampleType, Tombstone
from ingest.senders.auto_export import words
from ingest.senders.auto_export.words import Meaning
from ingest.store import samples
from ingest.store.deletions import marking
from ingest.store.imports import takeout_holds
from ingest.store.imports.takeout_holds import Table
from ingest.store.write import Write
from ingest.store.writing import writing

SLICE = 200


def move_entries(person_id: int) -> None:
    """Give symptoms and cycle entries the type and the value that their words stand for."""
    for sample_type, identifier in _types(person_id):
        if sample_type.identifier == identifier:
            # The others no longer have their word, since it was understood.
            entries = _entries(sample_type).exclude(metadata_values=None)
        else:
            entries = _entries(sample_type)
            _move_tombstones(sample_type, identifier)
        for ids in _slices(entries):
            with writing(person_id) as write:
                _read_again(write, sample_type, _rows(ids))


def read_statuses_again(person_id: int) -> None:
    """Give doses the status that their word stands for."""
    doses = MedicationDose.objects.filter(person=person_id, sample__feed=feeds.AUTO_EXPORT.number)
    for word in set(doses.values_list("status", flat=True).distinct()):
        status = words.dose_status(word or "")
        if status in (None, word):
            continue
        for ids in _slices(doses.filter(status=word)):
            with writing(person_id) as write:
                MedicationDose.objects.filter(pk__in=ids).update(status=status)
                rows = _rows(ids)
                samples.reconsider(write, rows)
                for row in rows:
                    write.changes.add(row.type_id, [row.start])


def with_stored_uuids(person_id: int, records: Iterable[Record]) -> Iterator[Record]:
    """Give each entry of a delivery the UUID that it is stored under.

    A UUID follows from the type, but a row that has moved keeps the one that it got under its own name.
    `SentSample.former_uuids` would not do, since it replaces that row with a new one.
    """
    stored_uuids = cache(_stored_uuids)
    translated_types = words.translated_types()
    for record in records:
        for sample in record:
            if sample.traits.type in translated_types:
                sample.uuid = stored_uuids(person_id).get(sample.uuid, sample.uuid)
        yield record


def _stored_uuids(person_id: int) -> dict[bytes, bytes]:
    """By the UUID that a stored entry would get today, the one that it has."""
    uuids: dict[bytes, bytes] = {}
    for sample_type, identifier in _types(person_id):
        for uuid, start, end in _entries(sample_type).values_list("uuid", "start_us", "end_us"):
            todays = uuid_for(feeds.AUTO_EXPORT, Form.SAMPLE, (identifier, (start, end)))
            uuids.setdefault(todays, bytes(uuid))
    return uuids


def _types(person_id: int) -> list[tuple[SampleType, str]]:
    """The types that may have such entries, each with the identifier that it stands for.

    Where several have the same entry, the row of the first one stays. So the real types come first.
    """
    real, own_names = [], []
    for sample_type in SampleType.objects.filter(person=person_id, kind="category").order_by("pk"):
        identifier = words.type_of(sample_type.identifier)
        if identifier is None or identifier not in words.translated_types():
            continue
        if identifier == sample_type.identifier:
            real.append((sample_type, identifier))
        else:
            own_names.append((sample_type, identifier))
    return real + own_names


def _entries(sample_type: SampleType) -> QuerySet[Sample]:
    return Sample.objects.filter(
        type=sample_type, feed=feeds.AUTO_EXPORT.number, kind=Kind.CATEGORY, form=None
    )


def _slices(rows: QuerySet[Sample] | QuerySet[MedicationDose]) -> Iterator[list[int]]:
    ids = list(rows.order_by("start_us").values_list("pk", flat=True))
    for first in range(0, len(ids), SLICE):
        yield ids[first : first + SLICE]


def _rows(ids: Sequence[int]) -> list[Row]:
    return stored.as_rows(select_in(f"{stored.SELECT} WHERE id", [], ids))


def _read_again(write: Write, sample_type: SampleType, rows: list[Row]) -> None:
    """Change those of these rows that are still in the type, and whose words are known today."""
    waiting = [row for row in rows if row.type_id == sample_type.pk]
    for deletion_id, group in grouped(waiting, lambda row: row.deletion_id).items():
        if deletion_id is None:
            _change(write, _meanings(sample_type, group))
            continue
        # A deletion has one type, so all of its rows move, or none.
        deleted = marking.rows_of(deletion_id)
        by_meaning = _meanings(sample_type, deleted)
        if sum(map(len, by_meaning.values())) == len(deleted):
            _change(write, by_meaning)
            real_type = write.types[next(iter(by_meaning)).identifier]
            Deletion.objects.filter(pk=deletion_id).update(type=real_type)


def _meanings(sample_type: SampleType, rows: list[Row]) -> dict[Meaning, list[Row]]:
    """The rows by what they mean. Those that cannot be read again are left out."""
    by_id = {row.id: row for row in rows}
    by_meaning = defaultdict(list)
    entries = _entries(sample_type).filter(pk__in=by_id)
    for pk, keys, values in entries.values_list("pk", "metadata_keys__keys", "metadata_values"):
        word = str(join_metadata(keys, values).get(words.SENT_WORD, ""))
        meaning = words.meaning(sample_type.identifier, word)
        if meaning and (word or meaning.identifier != sample_type.identifier):
            by_meaning[meaning].append(by_id[pk])
    return by_meaning


def _change(write: Write, by_meaning: dict[Meaning, list[Row]]) -> None:
    for meaning, rows in by_meaning.items():
        real_type = write.types[meaning.identifier]
        remaining = _remove_doubles(write, real_type, rows)
        samples.restate(write, remaining, type_id=real_type.pk, value=float(meaning.value))
        if not meaning.keeps_word:
            update_in(Sample, [row.id for row in remaining], metadata_keys_id=None, metadata_values=None)


def _remove_doubles(write: Write, real_type: SampleType, rows: list[Row]) -> list[Row]:
    """Remove the rows whose entries the real type has already, and return the others."""
    at_these_times = _entries(real_type).filter(start_us__in=[row.start for row in rows])
    twins = {(start, end): pk for start, end, pk in at_these_times.values_list("start_us", "end_us", "pk")}
    remaining = []
    for row in rows:
        if row.type_id != real_type.pk and row.span in twins:
            _pass_on_holds(write.person.pk, row.id, twins[row.span])
            samples.remove(write, [row])
        else:
            remaining.append(row)
    return remaining


def _pass_on_holds(person_id: int, double_id: int, twin_id: int) -> None:
    """Let the twin outlast each undo of a takeout that its double would have outlasted."""
    holders = takeout_holds.holders(person_id, Table.SAMPLE, [double_id, twin_id])
    if double_id not in holders:
        takeout_holds.release(person_id, Table.SAMPLE, [twin_id])
    elif twin_id in holders:
        for import_id in holders[double_id] - holders[twin_id]:
            takeout_holds.record(person_id, import_id, Table.SAMPLE, [twin_id])


def _move_tombstones(sample_type: SampleType, identifier: str) -> None:
    """Move the expired deletions, so that they go on hiding the same entries, and no others."""
    tombstones = Tombstone.objects.filter(type=sample_type)
    while tombstones.exists():
        with writing(sample_type.person_id) as write:
            real_type = write.types[identifier]
            for tombstone in tombstones[:SLICE]:
                shown = Sample.objects.filter(SHOWN, type=real_type, start_us=tombstone.start_us)
                tombstone.spared = [*(tombstone.spared or ()), *shown.values_list("pk", flat=True)]
                tombstone.type = real_type
                tombstone.save(update_fields=["type", "spared"])
