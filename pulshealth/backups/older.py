"""Encrypts the plain backups that this store made before a recipient was set."""

import logging
import time
from pathlib import Path

from django.conf import settings
from django.db import transaction

from database.locks import holding
from ingest.progress import ignore_progress
from pulshealth.backups import encryption, file, inventory, making
from pulshealth.backups.file import BackupFailed
from pulshealth.models import BackupEvent

log = logging.getLogger("pulshealth.backups")

EVERY_SECONDS = 3600
_next_look = 0.0


def encrypt_if_due() -> None:
    global _next_look
    if settings.PULS_BACKUP_RECIPIENT and time.monotonic() >= _next_look:
        with holding("backup") as alone:
            if alone:
                _next_look = time.monotonic() + EVERY_SECONDS
                encrypt_all()


def encrypt_all() -> None:
    for path in _own_files():
        try:
            with making.as_backup_failure(path):
                if file.is_backup(path):
                    _encrypt(path)
        except BackupFailed as failure:
            log.error("an older backup was not encrypted: %s", failure)


def _own_files() -> list[Path]:
    """A file that `backup` wrote somewhere else belongs to whoever asked for it there."""
    folders = settings.PULS_BACKUP_DIR, settings.PULS_DATA_DIR
    logged = [
        Path(event.file)
        for event in inventory.existing()
        if not inventory.is_on_another_host(event)
        and (event.kind != BackupEvent.Kind.MANUAL or Path(event.file).parent in folders)
    ]
    before_restores = settings.PULS_DATA_DIR.glob(f"before-restore-{inventory.STAMP_PATTERN}.backup")
    return sorted(
        {*logged, *inventory.own_dailies(), *inventory.named("before-upgrade-????"), *before_restores}
    )


def _encrypt(path: Path) -> None:
    """The plain file goes last, so that a power cut leaves at least one of the two."""
    target = path.with_name(path.name + encryption.SUFFIX)
    if making.spare_bytes(path.parent) < path.stat().st_size:
        raise BackupFailed(f"The disk of {path} has no room for its encrypted copy.")
    with file.draft_beside(target) as draft:
        encryption.encrypt(path, draft, ignore_progress)
        file.publish(draft, target)
    with transaction.atomic():
        logged = BackupEvent.objects.filter(file=str(path)).exclude(kind=BackupEvent.Kind.RESTORE)
        logged.update(file=str(target))
    path.unlink()
    log.info("encrypted the older backup %s", path)
