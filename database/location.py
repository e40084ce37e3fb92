"""Where the store is, and how large."""

from pathlib import Path

from django.conf import settings
from django.db import connection

from database.bulk import execute


def store_file() -> Path | None:
    """The SQLite file, or None on PostgreSQL."""
    return Path(connection.settings_dict["NAME"]) if connection.vendor == "sqlite" else None


def store_folder() -> Path:
    """The folder on the store's disk. We cannot see PostgreSQL's disk, so the data folder stands in."""
    file = store_file()
    return file.parent if file else settings.PULS_DATA_DIR


def describe() -> str:
    """Where the server keeps its data, in words for the user."""
    postgres = "" if store_file() else f" and the PostgreSQL database {connection.settings_dict['NAME']}"
    return f"{settings.PULS_DATA_DIR}{postgres}"


def store_bytes() -> int:
    """The store's size, which is an upper bound for the size of a backup."""
    if connection.vendor == "postgresql":
        return execute("SELECT pg_database_size(current_database())")[0][0]
    return execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")[0][0]
