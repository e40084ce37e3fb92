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
    write.types.load(traits.type for traits in distinct)
    owner = write.person.pk, write.person.created_at, write.person.sources_removed
    keys = {traits: (*owner, *_values(traits)) for traits in distinct}
    known = {traits: shared for traits, key in keys.items() if (shared := _cache.get(key))}
    if unknown := [traits for traits in distinct if traits not in known]:
        found = _look_up(write, unknown, import_id)
        transaction.on_commit(lambda: _remember({keys[t]: found[t] for t in unknown if not t.imported}))
        known |= found
    return known


def _remember(found: dict[tuple[Any, ...], SharedColumns]) -> None:
    if len(_cache) + len(found) > _MAX_ENTRIES:
        _cache.clear()
    else:
        _cache.update((key, shared) for key, shared in found.items() if len(str(key)) < _MAX_KEY_CHARS)


def _look_up(write: Write, distinct: list[Traits], import_id: int | None) -> dict[Traits, SharedColumns]:
    person = write.person.pk

    def column(model: Any, names: list[str], keys: Iterable[tuple[Any, ...]]) -> list[int | None]:
        listed = [key if any(part is not None for part in key) else None for key in keys]
        return list(map(ids_for(model, names, person, listed).__getitem__, listed))

    contexts = context_ids(person, (c for t in distinct for c in (t.start_context, t.end_context)))
    names = ((t.source_name, t.bundle_id, t.imported) for t in distinct)
    sources = column(Source, ["name", "bundle_id", "imported"], names)
    devices = column(Device, ["name", "source_version"], ((t.device, t.source_version) for t in distinct))
    keys = column(MetadataKeys, ["keys"], ((t.metadata_keys,) for t in distinct))
    return {
        t: SharedColumns(
            person_id=person,
            type_id=write.types[t.type].pk,
            kind=int(t.kind),
            source_id=source,
            device_id=device,
            start_context_id=contexts[t.start_context],
            end_context_id=contexts[t.end_context],
            metadata_keys_id=key,
            user_entered=t.user_entered,
            imported_by_id=import_id if t.imported else None,
            restored=t.restored or None,
            delivery=t.delivery,
            feed=feeds.in_sample(t.feed),
            form=t.form.value or None,
        )
        for t, source, device, key in zip(distinct, sources, devices, keys, strict=True)
    }
