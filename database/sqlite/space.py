import sqlite3
from contextlib import suppress


def give_back_free_pages(database: sqlite3.Connection) -> None:
    """A migration that copies a large table leaves the file twice its size. Nothing else may be using it."""
    sql = "SELECT freelist_count * 3 > page_count FROM pragma_freelist_count, pragma_page_count"
    # Without room for this the store works all the same, and fills its free pages over time.
    with suppress(sqlite3.OperationalError):
        if database.execute(sql).fetchone()[0]:
            database.executescript("PRAGMA wal_checkpoint(TRUNCATE); VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
