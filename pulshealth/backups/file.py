"""The backup file: a SQLite database with the store's own tables, followed by its checksum."""

import hashlib
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

from django.conf import settings

from ingest.progress import Progress, ignore_progress

APPLICATION_ID = int.from_bytes(b"Puls")
FORMAT = 1
_MARK = b"\nsha256 "
_TRAILER_BYTES = len(_MARK) + 64
_BLOCK_BYTES = 1024 * 1024


class BackupFailed(Exception):
    """The message is shown to the admin."""


@contextmanager
def draft_beside(path: Path) -> Iterator[Path]:
    """A temporary file in the same folder. It is deleted afterwards unless `publish` has renamed it."""
    descriptor, name = tempfile.mkstemp(".partial", ".puls-", path.parent)
    os.close(descriptor)
    try:
        yield Path(name)
    finally:
        for suffix in ("", "-journal", "-wal", "-shm"):
            Path(name + suffix).unlink(missing_ok=True)


def remove_stale_drafts(folder: Path) -> None:
    """Delete the drafts that a killed process left behind."""
    for draft in folder.glob(".puls-*.partial*"):
        if time.time() - draft.stat().st_mtime > 3600:
            draft.unlink()


def publish(draft: Path, path: Path) -> None:
    """Rename the draft, so that even after a power cut `path` is the old file or the whole new one."""
    _sync(draft)
    draft.replace(path)
    _sync(path.parent)


def seal(draft: Path, made: datetime, progress: Progress) -> None:
    """Turn a copy of the store into a backup: check it, mark it with its format, and append the checksum."""
    with closing(sqlite3.connect(draft, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = DELETE")
        # A session's id opens the console without a password or a second factor.
        database.execute("PRAGMA secure_delete = ON")
        if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'django_session'").fetchall():
            database.execute("DELETE FROM django_session")
        if database.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise BackupFailed("The copy failed SQLite's check, so the store or the disk is damaged.")
        database.execute("CREATE TABLE backup (made TEXT, server_version TEXT)")
        database.execute("INSERT INTO backup VALUES (?, ?)", [made.isoformat(), settings.VERSION])
        database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT}")
    digest = _digest(draft, draft.stat().st_size, progress)
    with draft.open("ab") as file:
        file.write(_MARK + digest)


def is_backup(path: Path) -> bool:
    return _format(path) is not None


def verify(
    path: Path, progress: Progress = ignore_progress, copy: IO[bytes] | None = None, name: Path | None = None
) -> None:
    """Check the format and the checksum. `copy` receives exactly the bytes that were checked.

    Messages call the file `name`.
    """
    version, name = _format(path), name or path
    if version is None:
        raise BackupFailed(f"{name} is not a backup of this server, or its beginning is damaged.")
    if version > FORMAT:
        raise BackupFailed(f"{name} is from a newer version (format {version}). Upgrade the server first.")
    size = path.stat().st_size - _TRAILER_BYTES
    with path.open("rb") as file:
        file.seek(max(size, 0))
        trailer = file.read()
    if not trailer.startswith(_MARK) or trailer != _MARK + _digest(path, size, progress, copy):
        raise BackupFailed(f"{name} is damaged or cut short: it does not match its checksum.")


def unseal(path: Path, draft: Path, progress: Progress) -> datetime:
    """Make `draft` a plain store with the backup's contents, and say when they are from."""
    with draft.open("wb") as copy:
        verify(path, progress, copy)
    return _unmark(draft)


def unseal_in_place(draft: Path, name: Path, progress: Progress) -> datetime:
    """Like `unseal`, for a draft that is the decrypted file `name`."""
    verify(draft, progress, name=name)
    os.truncate(draft, draft.stat().st_size - _TRAILER_BYTES)
    return _unmark(draft)


def _unmark(draft: Path) -> datetime:
    with closing(sqlite3.connect(draft, isolation_level=None)) as database:
        (made,) = database.execute("SELECT made FROM backup").fetchone()
        database.executescript("DROP TABLE backup; PRAGMA application_id = 0; PRAGMA user_version = 0")
    return datetime.fromisoformat(made)


def _format(path: Path) -> int | None:
    with path.open("rb") as file:
        header = file.read(100)
    ours = header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:72]) == APPLICATION_ID
    return int.from_bytes(header[60:64]) if ours else None


def _digest(path: Path, size: int, progress: Progress, copy: IO[bytes] | None = None) -> bytes:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(min(_BLOCK_BYTES, size - file.tell())):
            digest.update(block)
            if copy:
                copy.write(block)
            progress(file.tell() / size)
    return digest.hexdigest().encode()


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
