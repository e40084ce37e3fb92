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
from database import snapshots
from database.faults import explain
from database.location import store_bytes, store_file
from database.sqlite.base import LOG_CAP_BYTES
from ingest.progress import Progress, ignore_progress, part
from pulshealth.backups import encryption, file, inventory
from pulshealth.backups.file import BackupFailed
from pulshealth.models import BackupEvent


def back_up(path: Path, progress: Progress = ignore_progress) -> None:
    """The file gets its name only once it is whole, verified and, if there is a recipient, encrypted."""
    workplace = settings.PULS_DATA_DIR if settings.PULS_BACKUP_RECIPIENT else path.parent

    def watched(done: float) -> None:
        if spare_bytes(workplace) < 0:
            raise BackupFailed(f"The disk of {workplace} ran short of room during the backup.")
        progress(done)

    with as_backup_failure(path):
        if path.exists() and not (path.is_file() and (not path.stat().st_size or is_our_backup(path))):
            raise BackupFailed(
                f"{path} exists and is not a backup, so it is left alone. Give a new file name."
            )
        for folder in (path.parent, workplace):
            if missing := missing_bytes(folder):
                raise BackupFailed(
                    f"The disk of {folder} needs {missing / 1e6:,.0f} MB more room for a backup."
                )
        with file.draft_beside(workplace / path.name) as draft:
            made = timezone.now()
            snapshots.take(draft, part(watched, 0, 0.6))
            file.seal(draft, made, part(progress, 0.8, 0.9))
            if not settings.PULS_BACKUP_RECIPIENT:
                return file.publish(draft, path)
            with file.draft_beside(path) as encrypted:
                encryption.encrypt(draft, encrypted, part(progress, 0.9, 1))
                return file.publish(encrypted, path)


def is_our_backup(path: Path) -> bool:
    """An encrypted file could hold anything, so it must be in the log."""
    if encryption.is_encrypted(path):
        return BackupEvent.objects.filter(file=str(path)).exists()
    return file.is_backup(path)


def named_for_now(folder: Path, prefix: str) -> Path:
    with as_backup_failure(folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    suffix = encryption.SUFFIX if settings.PULS_BACKUP_RECIPIENT else ""
    return folder / f"{prefix}-{timezone.now():%Y%m%d-%H%M%S}.backup{suffix}"


def missing_bytes(folder: Path) -> int:
    """While a backup is being encrypted, the data folder holds its plain form too."""
    shares_disk = (
        folder != settings.PULS_DATA_DIR and folder.stat().st_dev == settings.PULS_DATA_DIR.stat().st_dev
    )
    copies = 2 if settings.PULS_BACKUP_RECIPIENT and shares_disk else 1
    return max(copies * store_bytes() - spare_bytes(folder), 0)


@transaction.atomic
def record(kind: str, path: Path) -> None:
    same_disk = is_on_data_disk(path)
    BackupEvent.objects.create(kind=kind, file=str(path), same_disk=same_disk, host=inventory.this_host())


def is_on_data_disk(path: Path) -> bool:
    # We cannot see PostgreSQL's disk. Assume that it is the data folder's if the server is on this machine,
    # or has a bare host name as in a compose file.
    host = connection.settings_dict["HOST"]
    local = host.startswith("/") or is_this_machine(host) or not ("." in host or ":" in host)
    return local and (store_file() or settings.PULS_DATA_DIR).stat().st_dev == path.stat().st_dev


@contextmanager
def as_backup_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BackupFailed(f"{path}: {error.strerror}.") from None
    except snapshots.CopyFailed as error:
        raise BackupFailed(str(error)) from None
    except sqlite3.Error as error:
        raise BackupFailed(f"Copying failed: {error}.") from None
    except Error as error:
        raise BackupFailed(f"Copying failed: {explain(error)} ({type(error).__name__}).") from None


def spare_bytes(folder: Path) -> int:
    """Free space, minus a reserve for what phones upload during the backup."""
    disk = shutil.disk_usage(folder)
    return disk.free - min(LOG_CAP_BYTES, disk.total // 10)
