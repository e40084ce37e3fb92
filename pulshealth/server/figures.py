"""Calculates workouts' figures while nothing else is to do, so that pages find them ready."""

from accounts.models import Person
from ingest.store.changes import latest_version
from productapi.queries import training

# Few enough that a job which comes meanwhile waits only seconds.
SLICES = 5
# By person: the version of their data at the last look, and the one whose figures are complete.
_seen: dict[int, int] = {}
_done: dict[int, int] = {}


def calculate_when_quiet() -> None:
    """Not while a person's data keeps changing, since that would slow a sync and be done again."""
    for person in Person.objects.filter(being_deleted=False):
        version = latest_version(person.pk)
        is_quiet, _seen[person.pk] = _seen.get(person.pk) == version, version
        if is_quiet and _done.get(person.pk) != version:
            # First, so that a fault is not repeated every second.
            _done[person.pk] = version
            if training.calculate_some(person, SLICES):
                del _done[person.pk]
