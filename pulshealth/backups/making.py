"""Making one backup."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.db import Error, connection, transaction
from django.utils import timezone

from accounts.pairing import is_this_machine
from database.faults import explain
from database.sqlite.base import LOG_CAP_BYTES
from ingest.progress import Progress, ignore_progress, part
from pulshealth.backups import engines, file, inventory
from pulshealth.backups.file import BackupFailed
from pulshealth.models import BackupEvent


def back_up(path: Path, progress: Progress = ignore_progress) -> None:
    """The file gets its name only once it is whole and verified."""

    def watched(done: float) -> None:
        if _spare_bytes(path.parent) < 0:
            raise BackupFailed(f"The disk of {path.parent} ran short of room during the backup.")
        progress(done)

    with as_backup_failure(path):
        if path.exists() and not (path.is_file() and (not path.stat().st_size or file.is_backup(path))):
            raise BackupFailed(
                f"{path} exists and is not a backup, so it is left alone. Give a new file name."
            )
        if missing := missing_bytes(path.parent):
            raise BackupFailed(
                f"The disk of {path.parent} needs {missing / 1e6:,.0f} MB more room for a backup."
            )
        with file.draft_beside(path) as draft:
            made = timezone.now()
            engines.snapshot(draft, part(watched, 0, 0.6))
            file.seal(draft, made, part(progress, 0.8, 1))
            file.publish(draft, path)


def named_for_now(folder: Path, prefix: str) -> Path:
    with as_backup_failure(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / f"{prefix}-{timezone.now():%Y%m%d-%H%M%S}.backup"


def missing_bytes(folder: Path) -> int:
    return max(engines.store_bytes() - _spare_bytes(folder), 0)


@transaction.atomic
def record(kind: str, path: Path) -> None:
    # We cannot see PostgreSQL's disk. Assume that it is the data folder's if the server is on this machine,
    # or has a bare host name as in a compose file.
    host = connection.settings_dict["HOST"]
    local = host.startswith("/") or is_this_machine(host) or not ("." in host or ":" in host)
    data = Path(connection.settings_dict["NAME"]) if connection.vendor == "sqlite" else settings.PULS_DATA_DIR
    same_disk = local and data.stat().st_dev == path.stat().st_dev
    BackupEvent.objects.create(kind=kind, file=str(path), same_disk=same_disk, host=inventory.this_host())


@contextmanager
def as_backup_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BackupFailed(f"{path}: {error.strerror}.") from None
    except sqlite3.Error as error:
        raise BackupFailed(f"Copying failed: {error}.") from None
    except Error as error:
        raise BackupFailed(f"Copying failed: {explain(error)} ({type(error).__name__}).") from None


def _spare_bytes(folder: Path) -> int:
    """Free space, minus a reserve for what phones upload during the backup."""
    disk = shutil.disk_usage(folder)
    return disk.free - min(LOG_CAP_BYTES, disk.total // 10)
