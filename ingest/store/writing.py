"""The transaction that every write runs in. At its end it decides what counts, and updates the days."""

from collections.abc import Iterator
from contextlib import contextmanager

from accounts.models import Person
from database.transactions import bulk_write, writer_priority
from ingest.store import identity, judging, sports
from ingest.store.deletions import marking
from ingest.store.write import Write


class PersonGone(Exception):
    pass


@contextmanager
def writing(person_id: int) -> Iterator[Write]:
    """Lock the person and begin a transaction. One writer per person rules out deadlocks and races."""
    identity.catch_up()
    with bulk_write():
        locked = Person.objects.select_for_update(no_key=True).filter(pk=person_id).order_by()
        person = next(iter(locked), None)
        if person is None or person.being_deleted:
            raise PersonGone
        with writer_priority():
            write = Write(person)
            yield write
            settle(write)
            write.save()


def settle(write: Write) -> None:
    """Bring the verdicts up to date. They say which deletions are large, and that changes other verdicts."""
    while write.unjudged or write.deletions or write.sport_days:
        judging.judge(write)
        if write.sport_days:
            sports.assign(write, write.sport_days)
            write.sport_days = set()
        marking.recount(write)
