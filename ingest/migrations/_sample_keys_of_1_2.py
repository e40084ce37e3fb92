"""How version 1.2 filled SQLite's key table, for migration 0002. Like a released migration, it never changes."""

import secrets
import sqlite3

from msgspec.json import encode

_PRIME, _SHARDS = 2_147_483_629, 64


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
