"""Care that a SQLite file needs. PostgreSQL looks after itself."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from database.transactions import sqlite_connection


def tidy_when_idle() -> None:
    """Empty SQLite's write-ahead log if nothing has been written for a while."""
    if sqlite := sqlite_connection():
        sqlite.empty_idle_log()


@contextmanager
def migrating() -> Iterator[None]:
    """Have SQLite sort on disk during migrations, and shrink its file afterwards."""
    sqlite = sqlite_connection()
    with sqlite.sorting_on_disk() if sqlite else nullcontext():
        yield
    if sqlite:
        # Set again, since the migrate command closes its connection.
        with sqlite.sorting_on_disk():
            give_back_free_pages(sqlite.connection)


def give_back_free_pages(database: sqlite3.Connection) -> None:
    """Shrink a file that nothing else is using. A migration that copies a large table doubles its size."""
    sql = "SELECT freelist_count * 3 > page_count FROM pragma_freelist_count, pragma_page_count"
    # Without room for this the store works all the same, and fills its free pages over time.
    with suppress(sqlite3.OperationalError):
        if database.execute(sql).fetchone()[0]:
            database.executescript("PRAGMA wal_checkpoint(TRUNCATE); VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


def prepare_to_replace(store: Path, keep_as: Path | None) -> None:
    """Clear the way for another file to take a closed store's name. `keep_as` keeps the old one."""
    log = Path(f"{store}-wal")
    if keep_as:
        keep_as.hardlink_to(store)
        if log.exists():
            log.rename(f"{keep_as}-wal")
    # SQLite would apply the old store's log to the new file.
    for leftover in (log, Path(f"{store}-shm")):
        leftover.unlink(missing_ok=True)
