"""Rows as plain tuples, for the places where building model instances would be the whole cost."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Model

Row = tuple[Any, ...]

# SQLite keeps each distinct statement prepared on every connection, so only a few lengths are used.
_LENGTHS = (250, 50, 10, 1)
_KEY_LENGTHS = (1000, 100, 10, 1)


def select(sql: str, params: Sequence[Any] = ()) -> list[Row]:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.fetchall() if cursor.description else []


def execute(sql: str, params: Sequence[Any] = ()) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.rowcount


def select_among(sql: str, params: Sequence[Any], keys: Sequence[Any]) -> list[Row]:
    """Run a statement that ends with a column name, for the rows where that column is one of `keys`."""
    if connection.vendor == "postgresql":
        return select(f"{sql} = ANY(%s)", [*params, list(keys)]) if keys else []
    found = []
    for part in _parts(keys, _KEY_LENGTHS):
        found += select(f"{sql} IN ({'?,' * (len(part) - 1)}?)", [*params, *part])
    return found


def append(model: type[Model], columns: Sequence[str], rows: Sequence[Row]) -> None:
    """Insert rows that are known to be new."""
    if connection.vendor == "sqlite":
        # OR FAIL spares SQLite a statement journal. The caller's transaction is rolled back anyway.
        _insert("INSERT OR FAIL", model, columns, rows, "")
    elif rows:
        types = {field.column: field.cast_db_type(connection) for field in model._meta.concrete_fields}
        statement = f"COPY {model._meta.db_table} ({_names(columns)}) FROM STDIN (FORMAT BINARY)"
        with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
            copy.set_types([str(types[column]).partition("(")[0] for column in columns])
            for row in rows:
                copy.write_row(row)


def upsert(
    model: type[Model],
    key: Sequence[str],
    columns: Sequence[str],
    rows: Sequence[Row],
    add: Sequence[str] = (),
) -> None:
    """Write rows of `key` then `columns`. Where the key exists, replace the columns, or `add` to them."""
    table = model._meta.db_table
    changes = ", ".join(
        f'"{name}" = excluded."{name}"' + (f' + {table}."{name}"' if name in add else "") for name in columns
    )
    _insert("INSERT", model, [*key, *columns], rows, f"ON CONFLICT ({_names(key)}) DO UPDATE SET {changes}")


def _insert(verb: str, model: type[Model], columns: Sequence[str], rows: Sequence[Row], tail: str) -> None:
    mark = "?" if connection.vendor == "sqlite" else "%s"
    one = f"({','.join([mark] * len(columns))})"
    for part in _parts(rows, _LENGTHS):
        values = ",".join([one] * len(part))
        sql = f"{verb} INTO {model._meta.db_table} ({_names(columns)}) VALUES {values} {tail}"
        execute(sql, list(chain.from_iterable(part)))


def _parts(items: Sequence[Any], lengths: Sequence[int]) -> Iterator[Sequence[Any]]:
    position = 0
    for length in lengths:
        while len(items) - position >= length:
            yield items[position : position + length]
            position += length


def _names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)
