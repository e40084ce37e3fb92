"""Copies the store into a temporary SQLite file, the draft, and a draft's rows into PostgreSQL."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.db import connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.utils import ConnectionHandler

from database.bulk import execute

# Is called with the share of the work that is done, from 0 to 1.
Progress = Callable[[float], None]
DRAFT = "draft"
_PAGES_IN_A_STEP = 2_000
_ROWS_IN_A_STEP = 500
# Converts values to the text that Django stores on SQLite, which PostgreSQL can also read back.
_FOR_SQLITE: dict[str, Callable[[Any], str]] = {
    "DateTimeField": lambda moment: str(moment.replace(tzinfo=None)),
    "DateField": str,
    "UUIDField": lambda uuid: uuid.hex,
    "JSONField": json.dumps,
}


class CopyFailed(Exception):
    """The message is for the user."""


@contextmanager
def opened(draft: Path) -> Iterator[DatabaseWrapper]:
    """Open the draft as the Django database `DRAFT`. The caller must sync the file to disk afterwards."""
    options = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(draft),
        "OPTIONS": {"init_command": "PRAGMA synchronous = OFF"},
    }
    database = connections[DRAFT] = DatabaseWrapper(
        ConnectionHandler({"default": options}).settings["default"], DRAFT
    )
    try:
        yield database
    finally:
        database.close()
        del connections[DRAFT]


def take(draft: Path, progress: Progress) -> None:
    """Copy the store as it is at one moment, while phones keep writing."""
    (_from_postgres if connection.vendor == "postgresql" else _from_sqlite)(draft, progress)


def _from_sqlite(draft: Path, progress: Progress) -> None:
    store = sqlite3.connect(connection.settings_dict["NAME"], isolation_level=None, timeout=20)
    with closing(store), closing(sqlite3.connect(draft)) as copy:
        copy.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        # Keep a read transaction open, or the copy would start over whenever a phone writes.
        store.execute("BEGIN").execute("SELECT COUNT(*) FROM sqlite_master").fetchall()
        store.backup(copy, pages=_PAGES_IN_A_STEP, progress=lambda _, left, pages: progress(1 - left / pages))


def _from_postgres(draft: Path, progress: Progress) -> None:
    with opened(draft) as database:
        # Give the draft the tables that the store has now, even if this version has migrations waiting.
        loader = MigrationLoader(connection)
        applied = set(loader.applied_migrations)
        if not applied <= set(loader.graph.nodes):
            raise CopyFailed("This store was written by a newer version. Back it up with that one.")
        leaves = [
            key
            for key in applied
            if not any(n.key in applied and n.key[0] == key[0] for n in loader.graph.node_map[key].children)
        ]
        state = MigrationExecutor(database).migrate(sorted(leaves))
        copy = database.connection
        copy.executescript("PRAGMA foreign_keys = OFF; PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000")
        with transaction.atomic():
            execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            models = state.apps.get_models(include_auto_created=True)
            counts = {model: model._base_manager.count() for model in models}
            _copy_tables(counts, lambda model: _to_sqlite(model, copy), progress)
        for model, rows in counts.items():
            if model._base_manager.using(DRAFT).count() != rows:
                raise CopyFailed(f"The copy of {model._meta.db_table} has the wrong number of rows.")


def _to_sqlite(model: Any, copy: sqlite3.Connection) -> Iterator[int]:
    fields = model._meta.concrete_fields
    converters = [_FOR_SQLITE.get(field.get_internal_type()) for field in fields]
    insert = f"INSERT INTO {model._meta.db_table} ({_columns(model)}) VALUES ({','.join('?' * len(fields))})"
    # An index is far quicker to build at the end, from sorted keys.
    own = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND tbl_name = ? AND sql IS NOT NULL"
    indexes = copy.execute(own, [model._meta.db_table]).fetchall()
    copy.execute("BEGIN")
    # A migration may have put rows into the draft, which the store has too.
    copy.execute(f"DELETE FROM {model._meta.db_table}")
    for name, _ in indexes:
        copy.execute(f'DROP INDEX "{name}"')
    # Fetch in binary, which needs no parsing. Django's cursors ask for text.
    with connection.wrap_database_errors, connection.connection.cursor("backup", binary=True) as cursor:
        cursor.execute(_everything(model))
        while rows := cursor.fetchmany(_ROWS_IN_A_STEP):
            if any(converters):
                rows = [
                    [c(v) if c and v is not None else v for c, v in zip(converters, row, strict=True)]
                    for row in rows
                ]
            copy.executemany(insert, rows)
            yield len(rows)
    for _, statement in indexes:
        copy.execute(statement)
    copy.execute("COMMIT")


@transaction.atomic
def into_postgres(draft: Path, progress: Progress) -> None:
    """Replace the store's rows with the draft's, in one transaction. Both must be fully migrated."""
    models = apps.get_models(include_auto_created=True)
    execute(f"TRUNCATE {', '.join(model._meta.db_table for model in models)}")
    with closing(sqlite3.connect(draft)) as source:
        counts = {m: source.execute(f"SELECT COUNT(*) FROM {m._meta.db_table}").fetchone()[0] for m in models}
        _copy_tables(counts, lambda model: _to_postgres(model, source), progress)
        last_ids = dict(source.execute("SELECT name, seq FROM sqlite_sequence"))
    for table in (model._meta.db_table for model in models if model._meta.auto_field):
        execute(
            "SELECT setval(pg_get_serial_sequence(%s, 'id'), %s, false)", [table, last_ids.get(table, 0) + 1]
        )
    execute("ANALYZE")


def last_id_given(model: Any) -> int:
    """The highest id that the store has given a row of this table, even if that row is gone."""
    table = model._meta.db_table
    if connection.vendor != "postgresql":
        return execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table])[0][0] or 0
    sequence = execute("SELECT pg_get_serial_sequence(%s, 'id')", [table])[0][0]
    value, was_given = execute(f"SELECT last_value, is_called FROM {sequence}")[0]
    return value if was_given else value - 1


def skip_ids(model: Any, last_id: int) -> None:
    """New rows of this table get ids above `last_id`, once the draft is the store."""
    draft, table = connections[DRAFT].connection, model._meta.db_table
    used = draft.execute("DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq", [table]).fetchall()
    draft.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", [table, *max([(last_id,), *used])])


def _to_postgres(model: Any, source: sqlite3.Connection) -> Iterator[int]:
    found = source.execute(_everything(model))
    statement = f"COPY {model._meta.db_table} ({_columns(model)}) FROM STDIN"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        while rows := found.fetchmany(_ROWS_IN_A_STEP):
            for row in rows:
                copy.write_row(row)
            yield len(rows)


def _copy_tables(counts: dict[Any, int], copy: Callable[[Any], Iterator[int]], progress: Progress) -> None:
    done, total = 0, sum(counts.values())
    for model in counts:
        for rows in copy(model):
            done += rows
            progress(done / total)


def _columns(model: Any) -> str:
    return ", ".join(f'"{field.column}"' for field in model._meta.concrete_fields)


def _everything(model: Any) -> str:
    return f"SELECT {_columns(model)} FROM {model._meta.db_table} ORDER BY {model._meta.pk.column}"
