"""Finds or creates the lookup rows that hold repeated text."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import Any, TypeVar

import msgspec

from database.bulk import append, select_in
from ingest.batch import Context
from ingest.models import TimeContext
from ingest.models.lookups import Lookup

Key = TypeVar("Key", bound=tuple[Any, ...])


def digest_of(key: Sequence[Any]) -> bytes:
    return blake2b(msgspec.json.encode(key), digest_size=16).digest()


def ids_for(
    model: type[Lookup], columns: Sequence[str], person_id: int, keys: Iterable[Key | None]
) -> dict[Key | None, int | None]:
    """The id of each key, creating rows for new keys. The key None has the id None."""
    wanted = {digest_of(key): key for key in dict.fromkeys(keys) if key is not None}
    sql = f"SELECT digest, id FROM {model._meta.db_table} WHERE person_id = %s AND digest"
    ids: dict[bytes, int] = dict(select_in(sql, [person_id], list(wanted)))
    if missing := [digest for digest in wanted if digest not in ids]:
        append(
            model,
            ["person_id", "digest", *columns],
            [(person_id, digest, *wanted[digest]) for digest in missing],
        )
        ids.update(select_in(sql, [person_id], missing))
    return {None: None} | {key: ids[digest] for digest, key in wanted.items()}


def context_ids(person_id: int, contexts: Iterable[Context | None]) -> dict[Context | None, int | None]:
    return ids_for(TimeContext, Context._fields, person_id, contexts)
