"""Finds samples by UUID. Every new sample goes through here, so a person has at most one for each UUID.

PostgreSQL has a unique index for this. On SQLite such an index makes a batch rewrite a thousand pages, so:

- The table ingest_samplekey pairs a hash of each UUID with its sample's id. The hashes form 64 shards.
- Every STEP samples, the shard that has waited longest is merged: it gets the keys that are new since. Each
  of its pages is so written once for many keys. ingest_samplekeystate says how far each shard is complete.
- Each process holds the keys after that, the tail, in memory. It reads them only between transactions, so
  the tail has nothing that can be rolled back.
- The few samples that are newer than the tail are searched one by one.

A key is only a candidate, and is checked against the sample table. So the key of a deleted sample does no
harm, and stays until a restore.
"""

import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from django.db import IntegrityError, connection
from msgspec.json import decode, encode

from database import bulk
from database.bulk import Row, execute, select_in
from database.transactions import sqlite_connection
from ingest.models import Sample

# These two are part of the stored format. Every byte of a UUID counts in its remainder, and an import's
# consecutive UUIDs get consecutive keys, which touch few pages.
_PRIME, _SHARD_BITS = 2_147_483_629, 25
_SHARDS = (_PRIME >> _SHARD_BITS) + 1
STEP = 5_000

_STATE = """SELECT generation, merged, (SELECT seq FROM sqlite_sequence WHERE name = 'ingest_sample')
    FROM ingest_samplekeystate"""
_BY_KEY = "SELECT sample_id FROM ingest_samplekey WHERE key"
_CONFIRMED = "SELECT uuid, id FROM ingest_sample WHERE person_id + 0 = %s AND id"
# The UUIDs are one parameter, so that the samples are read once however many there are.
_AMONG_NEWEST = f"{_CONFIRMED} > %s AND hex(uuid) IN (SELECT value FROM json_each(%s))"


class _State(NamedTuple):
    # Changes when the store is restored.
    generation: int
    # For each shard, the id up to which its keys are in the table.
    merged: list[int]
    # The highest id ever given to a sample. SQLite's AUTOINCREMENT never gives one twice.
    last_id: int


class _Tail:
    """Has the key of every committed sample up to `last_id` that is not in the table."""

    def __init__(self, generation: int = 0) -> None:
        self.generation, self.last_id, self.merged = generation, 0, [0] * _SHARDS
        # An id by key. A key's further ids, which are rare, are in `more`.
        self.shards: list[dict[int, int]] = [{} for _ in range(_SHARDS)]
        self.more: list[dict[int, list[int]]] = [{} for _ in range(_SHARDS)]

    def catch_up(self, state: _State) -> None:
        """Drop the keys that are in the table by now, and read those of the newer samples."""
        for shard, merged in enumerate(state.merged):
            if merged != self.merged[shard]:
                left = [(key, pk) for key, pk in self.entries(shard) if pk > merged]
                self.shards[shard], self.more[shard], self.merged[shard] = {}, {}, merged
                self._add(left)
        first = max(self.last_id, min(state.merged))
        # In parts, since a process that has just started reads some hundred thousand.
        for after in range(first, state.last_id, 20_000):
            span = [after, min(after + 20_000, state.last_id)]
            rows = execute("SELECT uuid, id FROM ingest_sample WHERE id > %s AND id <= %s", span)
            self._add([(int.from_bytes(uuid) % _PRIME, pk) for uuid, pk in rows])
            self.last_id = span[1]
        self.last_id = state.last_id

    def entries(self, shard: int) -> list[tuple[int, int]]:
        """The shard's keys, each with a sample's id."""
        entries = list(self.shards[shard].items())
        for key, ids in self.more[shard].items():
            entries += [(key, pk) for pk in ids]
        return entries

    def ids(self, keys: Iterable[int]) -> list[int]:
        """The ids of the samples that have these keys."""
        shards = self.shards
        ids = []
        for key in keys:
            shard = key >> _SHARD_BITS
            if key in shards[shard]:
                ids.append(shards[shard][key])
                ids += self.more[shard].get(key, ())
        return ids

    def _add(self, entries: Iterable[tuple[int, int]]) -> None:
        shards, merged = self.shards, self.merged
        for key, pk in entries:
            shard = key >> _SHARD_BITS
            if pk > merged[shard] and shards[shard].setdefault(key, pk) != pk:
                self.more[shard].setdefault(key, []).append(pk)


class _Absent(NamedTuple):
    """No sample of this person up to `last_id` has one of these UUIDs."""

    person_id: int
    uuids: set[bytes]
    last_id: int


_tail, _tail_lock = _Tail(), threading.Lock()
_absent: ContextVar[_Absent | None] = ContextVar("absent", default=None)


def catch_up() -> None:
    """Load the newest UUIDs into memory. Call it before writing, since only those are moved to the table."""
    if sqlite_connection():
        with _tail_lock:
            _current_tail()


@contextmanager
def looking_ahead(person_id: int, uuids: Sequence[bytes]) -> Iterator[None]:
    """Look these up before taking the write lock. Under it, only the samples added since need a search."""
    absent = None
    if sqlite_connection() and not connection.in_atomic_block:
        ids, last_id = _among_keys(person_id, uuids)
        absent = _Absent(person_id, set(uuids) - ids.keys(), last_id)
    token = _absent.set(absent)
    try:
        yield
    finally:
        _absent.reset(token)


def ids_of(person_id: int, uuids: Sequence[bytes]) -> dict[bytes, int]:
    """By UUID, the ids of the person's samples that have these UUIDs."""
    if not uuids:
        return {}
    if not sqlite_connection():
        return dict(
            select_in("SELECT uuid, id FROM ingest_sample WHERE person_id = %s AND uuid", [person_id], uuids)
        )
    absent = _absent.get()
    ids: dict[bytes, int] = {}
    if absent and absent.person_id == person_id and absent.uuids.issuperset(uuids):
        last_id = absent.last_id
    else:
        ids, last_id = _among_keys(person_id, uuids)
    if last_id < _state().last_id:
        wanted = encode([uuid.hex() for uuid in uuids]).decode().upper()
        ids.update(execute(_AMONG_NEWEST, [person_id, last_id, wanted]))
    return ids


def _among_keys(person_id: int, uuids: Sequence[bytes]) -> tuple[dict[bytes, int], int]:
    """The ids that the tail and the table have for these UUIDs, and the id up to which those are complete."""
    keys = {int.from_bytes(uuid) % _PRIME for uuid in uuids}
    # The tail first: a key that leaves it meanwhile is in the table by then.
    with _tail_lock:
        tail, state = _current_tail()
        candidates, last_id = tail.ids(keys), max(tail.last_id, min(state.merged))
    candidates += [pk for (pk,) in select_in(_BY_KEY, [], sorted(keys))]
    if not candidates:
        return {}, last_id
    wanted = set(uuids)
    confirmed = select_in(_CONFIRMED, [person_id], candidates)
    return {uuid: pk for uuid, pk in confirmed if uuid in wanted}, last_id


def try_append(person_id: int, columns: Sequence[str], groups: Mapping[Any, Sequence[Row]]) -> bool:
    """Insert all the rows, or none if a UUID is stored already or comes twice. It is their first column."""
    uuids = [row[0] for rows in groups.values() for row in rows]
    if not sqlite_connection():
        # Looking up every UUID would cost as much as inserting it, and nearly every batch is all new.
        if ids_of(person_id, [*uuids[:1], *uuids[-1:]]):
            return False
        return bulk.try_append(Sample, columns, groups)
    if len(set(uuids)) < len(uuids) or ids_of(person_id, uuids):
        return False
    if uuids:
        _merge()
    for shared, rows in groups.items():
        bulk.append(Sample, columns, rows, shared)
    return True


def rebuild(database: sqlite3.Connection) -> None:
    """Make the keys anew from the samples, in the caller's transaction."""
    database.create_function("sample_key", 1, lambda uuid: int.from_bytes(uuid) % _PRIME, deterministic=True)
    database.execute("DELETE FROM ingest_samplekey")
    database.execute(
        "INSERT INTO ingest_samplekey SELECT sample_key(uuid), id FROM ingest_sample ORDER BY 1, 2"
    )
    (last_id,) = database.execute("SELECT COALESCE(MAX(id), 0) FROM ingest_sample").fetchone()
    database.execute("DELETE FROM ingest_samplekeystate")
    state = secrets.randbits(62), encode([last_id] * _SHARDS).decode()
    database.execute("INSERT INTO ingest_samplekeystate VALUES (?, ?)", state)


def _state() -> _State:
    ((generation, merged, last_id),) = execute(_STATE)
    return _State(generation, decode(merged), last_id or 0)


def _current_tail() -> tuple[_Tail, _State]:
    """The tail and the table's state. The caller holds `_tail_lock`.

    A reader that sees an older store than the tail does starts a new tail.
    """
    global _tail
    state = _state()
    if state.generation != _tail.generation or state.last_id < _tail.last_id:
        _tail = _Tail(state.generation)
    if not connection.in_atomic_block:
        _tail.catch_up(state)
    return _tail, state


def _merge() -> None:
    """Move the keys of the shards that are due from the tail into the table.

    The tail drops them only when it reads the committed state.
    """
    with _tail_lock:
        tail, (_, merged, last_id) = _current_tail()
        if last_id < max(merged):
            raise IntegrityError(
                "the sample table was copied without its sequence, so its keys need `rebuild`"
            )
        due = max(tail.last_id - max(merged), 0) // STEP
        turns_left = due
        for shard in sorted(range(_SHARDS), key=merged.__getitem__):
            if not turns_left:
                break
            entries = sorted(entry for entry in tail.entries(shard) if entry[1] > merged[shard])
            bulk.append_to("ingest_samplekey", ("key", "sample_id"), entries)
            merged[shard] = tail.last_id
            # An empty shard takes no turn. An import's keys are all in one, and would pile up.
            if entries:
                turns_left -= 1
    if due:
        execute("UPDATE ingest_samplekeystate SET merged = %s", [encode(merged).decode()])
