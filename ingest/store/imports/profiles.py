"""Profile fields that an import fills in, and that undoing the import clears."""

from collections.abc import Mapping
from typing import Any

from ingest.models import Import
from ingest.store.write import Write


def fill_missing(write: Write, fields: Mapping[str, Any], import_id: int) -> None:
    person = write.person
    missing = [name for name in fields if getattr(person, name) is None]
    for name in missing:
        setattr(person, name, fields[name])
        person.imported_fields[name] = import_id
    person.save(update_fields=[*missing, "imported_fields"])


def clear_imported(write: Write, import_id: int) -> None:
    """Clear what this import filled in, unless another one that is not undone has a value for it."""
    person = write.person
    filled = [name for name, filled_by in person.imported_fields.items() if filled_by == import_id]
    for name in filled:
        setattr(person, name, None)
        del person.imported_fields[name]
    person.save(update_fields=[*filled, "imported_fields"])
    others = Import.objects.filter(person=person, state__in=Import.NOT_UNDONE).exclude(pk=import_id)
    for other in others.order_by("id"):
        fill_missing(
            write, {name: value for name, value in other.profile.items() if name in filled}, other.pk
        )
