"""Reads a SQLite file that anybody may have made. Only the stored columns of plain tables are read."""

import shutil
import sqlite3
import tempfile
import time
import weakref
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.utils.translation import gettext

from ingest.files.errors import BadExport
from ingest.files.members import READ_ERRORS, Member, unreadable

# Ten years of a heart rate every five seconds take about 2 GB.
MAX_BYTES = 8 * 10**9
# SQLite's own time for all queries together: a minute, and a second more for each megabyte.
SECONDS, SECONDS_PER_BYTE = 60.0, 1e-6
_MAX_VALUE_BYTES = 20_000
# SQLite keeps the whole schema in memory. Android's has about 200 entries, of 2 kB at most.
_MAX_SQL_BYTES = 6_000
# It takes about seven steps to load each entry, and asks whether to go on after every thousand.
_STEPS_BETWEEN_CHECKS = 1_000
_CHECKS_FOR_SCHEMA = 5
# No row is stored in fewer bytes. More rows come only from pages or keys that repeat.
_ROW_BYTES = 4
_CHUNK_BYTES = 2**20
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"


class Database:
    def __init__(self, member: Member) -> None:
        _check_size(member.size)
        self.seconds_left = SECONDS + SECONDS_PER_BYTE * member.size
        self.rows_left = member.size // _ROW_BYTES
        self.deadline = 0.0
        # The copy loses its name once it is open, so that it ends with this process.
        with tempfile.NamedTemporaryFile(dir=settings.PULS_DATA_DIR) as copy:
            _unpack(member, copy)
            self.connection = sqlite3.connect(f"{Path(copy.name).as_uri()}?mode=ro&immutable=1", uri=True)
            weakref.finalize(self, self.connection.close)
            self._restrict()
            self.tables = {str(name) for (name,) in self._query(_TABLES)}

    def columns(self, table: str) -> set[str]:
        """The stored columns, if there is such a table. Reading a generated one would run its expression."""
        if table not in self.tables:
            return set()
        described = self._query(f"PRAGMA table_xinfo({_quoted(table)})")
        return {name for _, name, *_, is_hidden in described if not is_hidden}

    def rows(self, table: str, columns: Sequence[str], order: str = "") -> Iterator[Any]:
        """A column that this version of the database lacks is None."""
        if table in self.tables:
            sql = f"SELECT {self._selected(table, columns)} FROM {_quoted(table)}"
            if order in self.columns(table):
                sql += f" ORDER BY {_quoted(order)}"
            yield from self._query(sql)

    def highest(self, table: str, column: str) -> Any:
        """None if the table lacks the column, or is empty."""
        if column not in self.columns(table):
            return None
        # Not MAX, since queries may call no function.
        rows = list(self._query(f"SELECT {_quoted(column)} FROM {_quoted(table)} ORDER BY 1 DESC LIMIT 1"))
        return rows[0][0] if rows else None

    def joined(
        self, parent: str, parent_columns: Sequence[str], child: str, child_columns: Sequence[str]
    ) -> Iterator[Any]:
        """Each row of `child`, after the columns of the record that it belongs to."""
        if "row_id" in self.columns(parent) and "parent_key" in self.columns(child):
            yield from self._query(
                f"SELECT {self._selected(parent, parent_columns)}, {self._selected(child, child_columns)} "
                f"FROM {_quoted(child)} CROSS JOIN {_quoted(parent)} "
                f"ON {_quoted(parent)}.row_id = {_quoted(child)}.parent_key"
            )

    def _selected(self, table: str, columns: Sequence[str]) -> str:
        stored = self.columns(table)
        return ", ".join(
            f"{_quoted(table)}.{_quoted(name)}" if name in stored else "NULL" for name in columns
        )

    def _restrict(self) -> None:
        connection = self.connection
        connection.text_factory = lambda text: text.decode(errors="replace")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MAX_VALUE_BYTES)
        connection.setlimit(sqlite3.SQLITE_LIMIT_SQL_LENGTH, _MAX_SQL_BYTES)
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.execute("PRAGMA cell_size_check = ON")
        connection.set_authorizer(_only_reading)
        self._load_schema()
        # A proxy, so that the connection does not keep this object alive.
        database = weakref.proxy(self)
        connection.set_progress_handler(lambda: time.monotonic() > database.deadline, _STEPS_BETWEEN_CHECKS)

    def _load_schema(self) -> None:
        checks = count(1)
        self.connection.set_progress_handler(lambda: next(checks) > _CHECKS_FOR_SCHEMA, _STEPS_BETWEEN_CHECKS)
        try:
            self.connection.execute(f"{_TABLES} LIMIT 0")
        except (sqlite3.Error, UnicodeError, MemoryError):
            message = gettext("The database is damaged, or has far more tables than Health Connect's.")
            raise BadExport(message) from None

    def _query(self, sql: str) -> Iterator[Any]:
        cursor = None
        while True:
            self.deadline = time.monotonic() + self.seconds_left
            try:
                cursor = cursor or self.connection.execute(sql)
                rows = cursor.fetchmany(50)
            except (sqlite3.Error, UnicodeError, MemoryError):
                if time.monotonic() > self.deadline:
                    raise _too_slow() from None
                # SQLite's message may quote the file.
                raise BadExport(gettext("The database is damaged. Export it again.")) from None
            self.seconds_left = self.deadline - time.monotonic()
            self.rows_left -= len(rows)
            if self.seconds_left < 0 or self.rows_left < 0:
                raise _too_slow()
            if not rows:
                return
            yield from rows


def _only_reading(
    action: int, first: str | None, second: str | None, schema: str | None, inside: str | None
) -> int:
    """Refuse writes, functions, and whatever a view or trigger would do. `inside` names the latter."""
    is_reading = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ)
    is_describing = action == sqlite3.SQLITE_PRAGMA and first == "table_xinfo"
    if inside is None and (is_reading or is_describing):
        return sqlite3.SQLITE_OK
    return sqlite3.SQLITE_DENY


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        message = gettext("The database is larger than %(gigabytes)s GB.")
        raise BadExport(message % {"gigabytes": MAX_BYTES // 10**9})
    # The store needs room too.
    _, _, free = shutil.disk_usage(settings.PULS_DATA_DIR)
    if 2 * size > free:
        raise BadExport(gettext("The server's disk has too little room to unpack the database."))


def _unpack(member: Member, copy: IO[bytes]) -> None:
    try:
        with member.open() as stream:
            while copy.tell() < member.size and (chunk := stream.read(_CHUNK_BYTES)):
                copy.write(chunk)
        copy.flush()
    except READ_ERRORS as error:
        raise unreadable(error) from None


def _too_slow() -> BadExport:
    return BadExport(gettext("The database takes far longer to read than one of its size should."))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
