"""Makes a person's verdicts, counts and daily values anew from their rows, in slices."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from accounts.models import Person
from database.bulk import execute
from ingest import catalog, feeds, sources
from ingest.days.refresh import days_with_rows
from ingest.instants import AFTER_ALL, BEFORE_ALL, DAY
from ingest.models import ON_THE_PHONE, SHOWN, Aggregate, DayCount, Sample, SampleType
from ingest.progress import Progress, ignore_progress
from ingest.store import counts, rings
from ingest.store.write import Write
from ingest.store.writing import writing
from ingest.verdicts import LAST_SHOWN

SLICE_DAYS = 30
# Division rounds toward zero on both engines, so instants are first shifted by whole days to be positive.
_DAY_COUNTS = f"""SELECT (start_us - ({BEFORE_ALL})) / {DAY} * {DAY} + ({BEFORE_ALL}), source_id,
        feed, imported_by_id,
        COUNT(*), COUNT(CASE WHEN verdict > {LAST_SHOWN} THEN 1 END)
    FROM ingest_sample WHERE type_id = %s AND start_us >= %s AND start_us < %s GROUP BY 1, 2, 3, 4"""


class _ChoicesChanged(Exception):
    pass


def recalculate_days(person_id: int, progress: Progress = ignore_progress) -> None:
    """Judge all rows and calculate all days again.

    If the zone or the choice of sources changes meanwhile, stop and leave the work to the next job.
    """
    with writing(person_id) as write:
        person = write.person
        Person.objects.filter(pk=person_id).update(days_zone="")
    types = list(SampleType.objects.filter(person=person_id).values_list("identifier", flat=True))
    with suppress(_ChoicesChanged):
        for number, identifier in enumerate(types):
            for done in _recalculate_type(person, identifier):
                progress((number + done) / len(types))
        with _writing_for(person) as write:
            write.person.days_zone = person.zone
            write.person.save(update_fields=["days_zone"])


def recount(person_id: int) -> None:
    """Recalculate each type's row counts and day counts, in one transaction per type."""
    for type_id, identifier in SampleType.objects.filter(person=person_id).values_list("id", "identifier"):
        with writing(person_id) as write:
            sample_type, samples = write.types[identifier], Sample.objects.filter(type=type_id)
            counts.SYNCED.set(sample_type, counts.Tally.of(samples.filter(ON_THE_PHONE)))
            counts.SHOWN.set(sample_type, counts.Tally.of(samples.filter(SHOWN)))
            counts.AGGREGATES.set(sample_type, counts.Tally.of(Aggregate.objects.filter(type=type_id)))
            sample_type.is_mixed = samples.exclude(ON_THE_PHONE & SHOWN).exists()
            if identifier == catalog.RINGS:
                rings.recount(write)
            _count_days(write, type_id, BEFORE_ALL, AFTER_ALL)


def _recalculate_type(person: Person, identifier: str) -> Iterator[float]:
    """Judge the type's rows and calculate its days again. Yields the share that is done."""
    with _writing_for(person) as write:
        # Loading a type gives it the rule that this version has for it.
        sample_type = write.types[identifier]
    with _writing_for(person):
        # Apart from the loaded type, which would recalculate all its days in one transaction.
        has_left_out = counts.totals_may_hold(sample_type.pk, sources.left_out_ids(person))
        SampleType.objects.filter(pk=sample_type.pk).update(ignores_totals=has_left_out)
    counted = DayCount.objects.filter(type=sample_type).values_list("start_us", flat=True)
    starts = sorted(set(counted)) if sample_type.is_mixed or has_left_out else []
    days = sorted(days_with_rows(sample_type, person.zone)) if sample_type.daily else []
    for position in range(0, len(starts), SLICE_DAYS):
        with _writing_for(person) as write:
            part = starts[position : position + SLICE_DAYS]
            _count_days(write, write.types[identifier].pk, part[0], part[-1] + DAY)
            write.judge_again(sample_type.pk, part)
        yield position / (len(starts) + len(days))
    for position in range(0, len(days), SLICE_DAYS):
        with _writing_for(person) as write:
            write.days[write.types[identifier].pk].update(days[position : position + SLICE_DAYS])
        yield (len(starts) + position) / (len(starts) + len(days))


@contextmanager
def _writing_for(person: Person) -> Iterator[Write]:
    with writing(person.pk) as write:
        if _choices(write.person) != _choices(person):
            raise _ChoicesChanged
        yield write


def _choices(person: Person) -> tuple[object, ...]:
    return person.zone, person.source_order, person.sources_left_out


def _count_days(write: Write, type_id: int, start: int, end: int) -> None:
    DayCount.objects.filter(type=type_id, start_us__gte=start, start_us__lt=end).delete()
    for day, source_id, number, import_id, samples, hidden in execute(_DAY_COUNTS, [type_id, start, end]):
        key = counts.DayKey(type_id, day, source_id, feeds.of_sample(number, import_id).number)
        write.day_counts.add(key, samples, hidden)
