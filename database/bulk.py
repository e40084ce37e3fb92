"""Raw SQL on plain tuples, for the benchmarked paths where model instances would cost too much."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from itertools import chain
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.db.models import Model
from psycopg import RawCursor

Row = tuple[Any, ...]

# Each statement has one of a few row counts, because SQLite caches every distinct one per connection.
_LENGTHS = (250, 50, 10, 1)
_KEY_LENGTHS = (1000, 100, 10, 2, 1)
_FEW_KEYS = 2
_ARRAYS = {bytes: "bytea", int: "bigint", date: "date"}


def execute(sql: str, params: Sequence[Any] = ()) -> list[Row]:
    """Run any statement with %s placeholders. Returns its rows, if it has any."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            return cursor.execute(sql, params).fetchall()
    # Django's cursor would quote each parameter in Python, and fetch numbers as text.
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    with connection.wrap_database_errors, RawCursor(connection.connection) as raw:
        raw.execute(sql % tuple(f"${number + 1}" for number in range(len(params))), params, binary=True)
        return raw.fetchall() if raw.rownumber is not None else []


def select_in(sql: str, params: Sequence[Any], keys: Sequence[Any]) -> list[Row]:
    """Run a query whose text ends with a column name, for the rows where that column is one of `keys`."""
    return _execute_in(sql, params, keys)


def joined(column: str, rows: str, params: Sequence[Any]) -> bytes:
    """A binary column's values, end to end in any order. `rows` is the query from its FROM on."""
    if connection.vendor == "sqlite":
        value = f"CAST(group_concat({column}, '') AS BLOB)"
    else:
        value = f"string_agg({column}, '')"
    return execute(f"SELECT {value} {rows}", params)[0][0] or b""


def delete_in(model: type[Model], column: str, keys: Sequence[Any], **equal: Any) -> None:
    """Delete the rows where `column` is one of `keys`, and each column in `equal` has that value."""
    conditions = "".join(f"{name} = %s AND " for name in equal)
    _execute_in(f"DELETE FROM {model._meta.db_table} WHERE {conditions}{column}", list(equal.values()), keys)


def update_in(model: type[Model], ids: Sequence[int], **values: Any) -> None:
    changes = ", ".join(f"{name} = %s" for name in values)
    _execute_in(f"UPDATE {model._meta.db_table} SET {changes} WHERE id", list(values.values()), ids)


def _execute_in(sql: str, params: Sequence[Any], keys: Sequence[Any]) -> list[Row]:
    if len(keys) > _FEW_KEYS and connection.vendor == "postgresql":
        # The subquery hides the keys from the planner, which would spend longer on estimates for each key
        # than the look-ups take.
        among = f"ANY(ARRAY(SELECT unnest(%s::{_ARRAYS[type(keys[0])]}[])))"
        return execute(f"{sql} = {among}", [*params, list(keys)])
    found = []
    for part in _parts(keys, _KEY_LENGTHS):
        found += execute(f"{sql} IN ({','.join(['%s'] * len(part))})", [*params, *part])
    return found


def insert(model: type[Model], **values: Any) -> None:
    marks = ",".join(["%s"] * len(values))
    execute(
        f"INSERT INTO {model._meta.db_table} ({_names(list(values))}) VALUES ({marks})", list(values.values())
    )


def append(model: type[Model], columns: Sequence[str], rows: Sequence[Row], shared: Row = ()) -> None:
    """Insert rows that are known to be new.

    `shared` holds the values of the last columns, which are the same in every row.
    """
    if connection.vendor == "sqlite":
        # With OR FAIL, SQLite needs no statement journal. On an error the caller rolls back anyway.
        _insert("INSERT OR FAIL", model._meta.db_table, columns, rows, shared=shared)
    elif rows:
        _copy(model, columns, (row + shared for row in rows) if shared else rows)


def append_to(table: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
    """For a table that exists only on SQLite, and so has no model."""
    _insert("INSERT OR FAIL", table, columns, rows)


def try_append(model: type[Model], columns: Sequence[str], groups: Mapping[Any, Sequence[Row]]) -> bool:
    """Insert all the rows, or none if one of them violates a unique constraint.

    `groups` maps the `shared` values (see `append`) to their rows.
    """
    try:
        with transaction.atomic():
            append(model, columns, [row + shared for shared, rows in groups.items() for row in rows])
    except IntegrityError:
        return False
    return True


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
    _insert_on_conflict(model, [*key, *columns], rows, f"({_names(key)}) DO UPDATE SET {changes}")


def insert_new(model: type[Model], columns: Sequence[str], rows: Sequence[Row]) -> int:
    """Insert the rows that violate no unique constraint, and return how many those were."""
    return len(_insert_on_conflict(model, columns, rows, "DO NOTHING RETURNING 1"))


def _insert_on_conflict(
    model: type[Model], columns: Sequence[str], rows: Sequence[Row], action: str
) -> list[Row]:
    tail = f"WHERE true ON CONFLICT {action}"
    if connection.vendor == "sqlite":
        return _insert("INSERT", model._meta.db_table, columns, rows, tail=tail)
    if not rows:
        return []
    # A single row is sent without arrays, which are slow to set up.
    types = _types(model, tuple(columns))
    source = ", ".join(f"%s::{name}" if len(rows) == 1 else f"unnest(%s::{name}[])" for name in types)
    params = rows[0] if len(rows) == 1 else list(map(_array, types, zip(*rows, strict=True)))
    return execute(f"INSERT INTO {model._meta.db_table} ({_names(columns)}) SELECT {source} {tail}", params)


def _array(column_type: str, values: Iterable[Any]) -> list[Any]:
    """Python lets an int stand in for a float, but psycopg refuses a list that has both."""
    if column_type == "double precision":
        return [None if value is None else float(value) for value in values]
    return list(values)


def _insert(
    verb: str,
    table: str,
    columns: Sequence[str],
    rows: Sequence[Row],
    shared: Row = (),
    tail: str = "",
) -> list[Row]:
    """Insert many rows per statement, because Python releases its interpreter lock for each statement."""
    head = f"{verb} INTO {table} ({_names(columns)}) SELECT *{', ?' * len(shared)}"
    one = f"({','.join('?' * (len(columns) - len(shared)))})"
    returned = []
    for part in _parts(rows, _LENGTHS):
        sql = f"{head} FROM (VALUES {','.join([one] * len(part))}) {tail}"
        returned += execute(sql, [*shared, *chain.from_iterable(part)])
    return returned


def _copy(model: type[Model], columns: Sequence[str], rows: Iterable[Row]) -> None:
    statement = f"COPY {model._meta.db_table} ({_names(columns)}) FROM STDIN (FORMAT BINARY)"
    with connection.cursor() as cursor, connection.wrap_database_errors, cursor.copy(statement) as copy:
        copy.set_types(_types(model, tuple(columns)))
        for row in rows:
            copy.write_row(row)


@cache
def _types(model: type[Model], columns: tuple[str, ...]) -> list[str]:
    types = {field.column: field.cast_db_type(connection) for field in model._meta.concrete_fields}
    return [str(types[column]).partition("(")[0] for column in columns]


def _parts(items: Sequence[Any], lengths: Sequence[int]) -> Iterator[Sequence[Any]]:
    position = 0
    for length in lengths:
        while len(items) - position >= length:
            yield items[position : position + length]
            position += length


def _names(columns: Sequence[str]) -> str:
    return ", ".join(f'"{column}"' for column in columns)
