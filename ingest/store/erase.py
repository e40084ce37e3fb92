"""Deletes a person: their tokens and login stop at once, and a job removes their rows in slices."""

from collections.abc import Iterator

from django.apps import apps
from django.db import transaction
from django.db.models import Model

from accounts import tokens
from accounts.models import Person
from database.transactions import bulk_write
from ingest import jobs, models
from ingest.progress import Progress, ignore_progress

SLICE = 2_000
# Tables with no index on the person. Their rows are found through this column and its parent table.
_FOUND_THROUGH: dict[type[Model], tuple[str, type[Model]]] = {
    models.Sample: ("type_id", models.SampleType),
    models.Tombstone: ("type_id", models.SampleType),
    models.Overwritten: ("type_id", models.SampleType),
    models.RoutePoint: ("route_id", models.Route),
    models.SeriesPoint: ("series_id", models.Series),
}


@transaction.atomic
def begin(person: Person, by: str = "The server") -> None:
    Person.objects.filter(pk=person.pk).update(being_deleted=True, login=None)
    tokens.revoke(person.tokens.all(), by, "its person was deleted")
    person.grants.all().delete()
    if person.login and not person.login.is_superuser and not person.login.grants.exists():
        person.login.delete()
        person.login = None
    jobs.enqueue(models.Job.Kind.ERASE, person)


def erase(person_id: int, progress: Progress = ignore_progress) -> None:
    expected = sum(sample_type.rows for sample_type in models.SampleType.objects.filter(person=person_id))
    removed = 0
    for model, column, key in _places(person_id):
        while count := _delete_slice(model, column, key):
            removed += count
            progress(min(removed / max(expected, 1), 0.99))
    with transaction.atomic():
        models.Job.objects.filter(person=person_id).delete()
        tokens.revoke(Person.objects.get(pk=person_id).tokens.all(), why="its person was deleted")
        Person.objects.filter(pk=person_id).delete()


def _places(person_id: int) -> Iterator[tuple[type[Model], str, int]]:
    """What to delete, as (model, column, value). Children come first, so the job can restart anywhere."""
    details = models.Detail.__subclasses__()
    yield from ((model, "person_id", person_id) for model in details)
    for model, (column, parent) in _FOUND_THROUGH.items():
        for key in list(parent._default_manager.filter(person=person_id).values_list("pk", flat=True)):
            yield model, column, key
    rest = set(apps.get_app_config("ingest").get_models()) - {*details, *_FOUND_THROUGH, models.Job}
    # Those with the most foreign keys first, which puts children before their parents.
    for model in sorted(rest, key=lambda model: -sum(field.is_relation for field in model._meta.fields)):
        yield model, "person_id", person_id


def _delete_slice(model: type[Model], column: str, key: int) -> int:
    rows = model._default_manager
    with bulk_write():
        return rows.filter(pk__in=rows.filter(**{column: key}).values("pk")[:SLICE]).delete()[0]
