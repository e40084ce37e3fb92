"""The choices about sources that an imported takeout adds, and that undoing the import takes back."""

from ingest.models import Import
from ingest.store.write import Write


def add(write: Write, run: Import, choices: dict[str, list[str]]) -> tuple[int, int]:
    """Put the names after the person's own. Returns how many were new, and how many were chosen already."""
    added = present = 0
    held = Import.objects.get(pk=run.pk).source_choices
    for field, names in choices.items():
        chosen, of_others = getattr(write.person, field), _of_other_imports(run, field)
        new = [name for name in dict.fromkeys(names) if name not in chosen]
        shared = [name for name in names if name in of_others]
        held[field] = sorted({*held.get(field, ()), *new, *shared})
        _choose(write, field, chosen + new)
        added += len(new)
        present += len(set(names)) - len(new)
    Import.objects.filter(pk=run.pk).update(source_choices=held)
    return added, present


def take_back(write: Write, run: Import) -> None:
    """Remove the names that this import added, unless another one that is not undone has them too."""
    for field, names in Import.objects.get(pk=run.pk).source_choices.items():
        going = set(names) - _of_other_imports(run, field)
        _choose(write, field, [name for name in getattr(write.person, field) if name not in going])
    Import.objects.filter(pk=run.pk).update(source_choices={})


def _of_other_imports(run: Import, field: str) -> set[str]:
    others = Import.objects.filter(person=run.person_id, state__in=Import.NOT_UNDONE).exclude(pk=run.pk)
    names: set[str] = set()
    for held in others.values_list("source_choices", flat=True):
        names.update(held.get(field, ()))
    return names


def _choose(write: Write, field: str, names: list[str]) -> None:
    if names != getattr(write.person, field):
        setattr(write.person, field, names)
        # That has all days calculated again.
        write.person.days_zone = ""
        write.person.save(update_fields=[field, "days_zone"])
