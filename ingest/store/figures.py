"""Keeps the figures that readers have calculated from workouts, so that syncing does not have to."""

from collections.abc import Sequence

from accounts.models import Person
from database.bulk import delete_in, upsert
from database.transactions import best_effort
from ingest.models import WorkoutFigures


def keep(person_id: int, rows: Sequence[tuple[int, int, str]], gone: Sequence[int] = ()) -> None:
    """Rows are an id, a version and the figures. If this cannot be written now, they are calculated again."""

    def write() -> None:
        if Person.objects.filter(pk=person_id, being_deleted=False).exists():
            upsert(
                WorkoutFigures,
                ["id"],
                ["version", "figures", "person_id"],
                [(*row, person_id) for row in rows],
            )
            delete_in(WorkoutFigures, "id", gone, person_id=person_id)

    if rows or gone:
        best_effort(write, wait=1)
