"""Turns a Traits object into the values of the sample table's columns, with a cache."""

from collections.abc import Iterable
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple

from django.db import transaction

from ingest import feeds
from ingest.batch import Traits
from ingest.models import Device, MetadataKeys, Source
from ingest.store.lookups import context_ids, ids_for
from ingest.store.write import Write


class SharedColumns(NamedTuple):
    person_id: int
    type_id: int
    kind: int
    source_id: Any
    device_id: int | None
    start_context_id: int | None
    end_context_id: int | None
    metadata_keys_id: int | None
    user_entered: bool
    imported_by_id: int | None
    restored: bool | None
    delivery: int | None
    feed: int | None
    form: int | None


# The cache is filled only after a commit, so that it never holds the id of a row that was rolled back. It
# leaves out imported samples, whose import and delivery vary.
_cache: dict[tuple[Any, ...], SharedColumns] = {}
_MAX_ENTRIES = 2_000
_MAX_KEY_CHARS = 2_000
_values = attrgetter(*(field.name for field in fields(Traits)))


def shared_columns(
    write: Write, distinct: list[Traits], import_id: int | None
) -> dict[Traits, SharedColumns]:
    """The column values of each Traits object. Sources, devices and the like are created if they are new."""
    write.types.load(traits.type for traits in distinct)
    owner = write.person.pk, write.person.created_at, write.person.sources_removed
    columns, unknown = {}, {}
    for traits in distinct:
        key = (*owner, *_values(traits))
        if cached := _cache.get(key):
            columns[traits] = cached
        else:
            unknown[traits] = key
    if unknown:
        columns |= _look_up(write, list(unknown), import_id)
        new_entries = {key: columns[traits] for traits, key in unknown.items() if not traits.imported}
        transaction.on_commit(lambda: _remember(new_entries))
    return columns


def _remember(entries: dict[tuple[Any, ...], SharedColumns]) -> None:
    if len(_cache) + len(entries) > _MAX_ENTRIES:
        _cache.clear()
    else:
        _cache.update((key, shared) for key, shared in entries.items() if len(str(key)) < _MAX_KEY_CHARS)


def _look_up(write: Write, distinct: list[Traits], import_id: int | None) -> dict[Traits, SharedColumns]:
    person = write.person.pk

    def column(model: Any, names: list[str], keys: Iterable[tuple[Any, ...]]) -> list[int | None]:
        """The id of each key's lookup row. A key whose parts are all None has no row."""
        listed = [key if any(part is not None for part in key) else None for key in keys]
        ids = ids_for(model, names, person, listed)
        return [ids[key] for key in listed]

    contexts = context_ids(
        person, (context for traits in distinct for context in (traits.start_context, traits.end_context))
    )
    names = ((traits.source_name, traits.bundle_id, traits.imported) for traits in distinct)
    sources = column(Source, ["name", "bundle_id", "imported"], names)
    devices = column(
        Device, ["name", "source_version"], ((traits.device, traits.source_version) for traits in distinct)
    )
    keys = column(MetadataKeys, ["keys"], ((traits.metadata_keys,) for traits in distinct))
    return {
        traits: SharedColumns(
            person_id=person,
            type_id=write.types[traits.type].pk,
            kind=int(traits.kind),
            source_id=source,
            device_id=device,
            start_context_id=contexts[traits.start_context],
            end_context_id=contexts[traits.end_context],
            metadata_keys_id=key,
            user_entered=traits.user_entered,
            imported_by_id=import_id if traits.imported else None,
            restored=traits.restored or None,
            delivery=traits.delivery,
            feed=feeds.in_sample(traits.feed),
            form=traits.form.value or None,
        )
        for traits, source, device, key in zip(distinct, sources, devices, keys, strict=True)
    }
