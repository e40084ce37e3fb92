"""Which backups exist. The log in the database is not enough, since a restore brings back an old one."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.conf import settings

from pulshealth import config
from pulshealth.backups import encryption
from pulshealth.models import BackupEvent

STAMP_PATTERN = "????????-??????"
# A file is named before its snapshot is taken, and making room for it can take a while.
_NAMING_MARGIN = timedelta(hours=1)


def this_host() -> str:
    """Identifies the data folder, of which each host has its own."""
    return hashlib.sha256(f"host {config.secret_key(settings.PULS_DATA_DIR)}".encode()).hexdigest()[:16]


def existing(**filters: object) -> Iterator[BackupEvent]:
    """The logged backups whose file is still there, newest first."""
    made = BackupEvent.objects.exclude(kind=BackupEvent.Kind.RESTORE).exclude(file="").filter(**filters)
    return filter(still_exists, made)


def still_exists(event: BackupEvent) -> bool:
    if is_on_another_host(event):
        return True
    with suppress(OSError):
        return Path(event.file).is_file()
    return False


def is_on_another_host(event: BackupEvent) -> bool:
    """Its file cannot be checked from here. After a restore that host may be gone, so it does not count."""
    if event.host in ("", this_host()):
        return False
    return not BackupEvent.objects.filter(kind=BackupEvent.Kind.RESTORE, pk__gt=event.pk).exists()


def named(prefix: str) -> list[Path]:
    """The files in the backup folder that `making.named_for_now` could have named, encrypted or not."""
    patterns = (f"{prefix}-{STAMP_PATTERN}.backup{suffix}" for suffix in ("", encryption.SUFFIX))
    return [path for pattern in patterns for path in settings.PULS_BACKUP_DIR.glob(pattern)]


def stamp_of(path: Path) -> str:
    return path.name.partition(".")[0][-len(STAMP_PATTERN) :]


def own_dailies() -> list[Path]:
    """The daily backups that this store made. Others in the folder may be all that is left of a lost store.

    A restore rolls the log back, so the files dated between a restored backup and its restore count too.
    """
    made = BackupEvent.objects.filter(kind=BackupEvent.Kind.DAILY, error="").values_list("file", flat=True)
    names = {_plain_name(Path(name)) for name in made}
    restores = BackupEvent.objects.filter(kind=BackupEvent.Kind.RESTORE)
    gaps = [
        (daily_name(restore.data_from - _NAMING_MARGIN), daily_name(restore.created_at))
        for restore in restores
        if restore.data_from
    ]
    return [
        path
        for path in named("daily")
        if _plain_name(path) in names or any(first <= _plain_name(path) <= last for first, last in gaps)
    ]


def _plain_name(path: Path) -> str:
    return path.name.removesuffix(encryption.SUFFIX)


def daily_name(moment: datetime) -> str:
    return f"daily-{moment.astimezone(UTC):%Y%m%d-%H%M%S}.backup"
