"""Stores which workouts a person has left out of their bests."""

from collections.abc import Sequence

from ingest.batch import WorkoutTime
from ingest.models import LeftOutOfBests
from ingest.store.imports import takeout_holds
from ingest.store.imports.takeout_holds import Table
from ingest.store.write import Write
from ingest.store.writing import writing


def leave_out(person_id: int, time: WorkoutTime) -> None:
    with writing(person_id):
        mark, _ = LeftOutOfBests.objects.get_or_create(person_id=person_id, **time._asdict())
        takeout_holds.release(person_id, Table.LEFT_OUT, [mark.pk])


def count_again(person_id: int, mark_ids: Sequence[int]) -> None:
    with writing(person_id) as write:
        takeout_holds.release(person_id, Table.LEFT_OUT, mark_ids)
        remove_marks(write, mark_ids)


def mark_ids(write: Write, times: Sequence[WorkoutTime]) -> dict[WorkoutTime, int]:
    wanted = set(times)
    ids = {}
    for mark in LeftOutOfBests.objects.filter(person=write.person):
        time = WorkoutTime(mark.start_us, mark.end_us)
        if time in wanted:
            ids[time] = mark.pk
    return ids


def add_marks(write: Write, times: Sequence[WorkoutTime]) -> None:
    rows = [LeftOutOfBests(person=write.person, **time._asdict()) for time in times]
    LeftOutOfBests.objects.bulk_create(rows, ignore_conflicts=True)


def remove_marks(write: Write, ids: Sequence[int]) -> None:
    LeftOutOfBests.objects.filter(person=write.person, pk__in=ids).delete()
