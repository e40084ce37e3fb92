"""The backups that `serve` makes by itself."""

import logging
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from accounts.models import Person
from database.locks import holding
from pulshealth.backups import encryption, file, inventory, making
from pulshealth.backups.file import BackupFailed
from pulshealth.models import BackupEvent

log = logging.getLogger("pulshealth.backups")

EVERY = timedelta(days=1)
RETRY_AFTER = timedelta(hours=1)
UPGRADES_KEPT = 3
waiting = BackupEvent.objects.filter(kind=BackupEvent.Kind.ASKED, file="", error="")


def back_up_if_due() -> None:
    if not _is_due():
        return
    with holding("backup") as alone:
        if alone and _is_due():
            _make(BackupEvent.Kind.DAILY, inventory.own_dailies())


def ask() -> None:
    """The job worker makes the backup."""
    if not waiting.exists():
        BackupEvent.objects.create(kind=BackupEvent.Kind.ASKED)


def back_up_if_asked() -> None:
    """These replace only each other, so that asking for a few does not push out the daily ones."""
    if not waiting.exists():
        return
    with holding("backup") as alone:
        if alone and waiting.exists():
            own = {Path(event.file) for event in inventory.existing(kind=BackupEvent.Kind.ASKED)}
            _make(BackupEvent.Kind.ASKED, [path for path in inventory.named("asked") if path in own])
            waiting.all().delete()


def _make(kind: BackupEvent.Kind, replaceable: list[Path]) -> None:
    try:
        making.record(kind, _back_up(kind.value, replaceable, max(settings.PULS_BACKUP_KEEP, 1)))
        log.info("%s backup made", kind)
    except BackupFailed as failure:
        log.error("%s backup failed: %s", kind, failure)
        with transaction.atomic():
            BackupEvent.objects.create(kind=kind, error=str(failure))


def back_up_before_upgrade(migrations_applied: int) -> Path:
    """Keeps the newest backup of each schema, so that retrying an upgrade does not delete older ones."""
    prefix, folder = f"before-upgrade-{migrations_applied:04}", settings.PULS_BACKUP_DIR
    with holding("backup", wait=3600):
        path = _back_up(prefix, inventory.named(prefix), keep=1)
        with making.as_backup_failure(folder):
            others = set(inventory.named("before-upgrade-????")) - {path}
            for old in sorted(others, key=inventory.stamp_of)[: 1 - UPGRADES_KEPT]:
                old.unlink()
        return path


def _is_due() -> bool:
    if not settings.PULS_BACKUP_KEEP or not Person.objects.exists():
        return False
    now, daily = timezone.now(), BackupEvent.Kind.DAILY
    if BackupEvent.objects.filter(kind=daily, created_at__range=(now - RETRY_AFTER, now)).exclude(error=""):
        return False
    return not any(
        Path(event.file).parent == settings.PULS_BACKUP_DIR or inventory.is_on_another_host(event)
        for event in inventory.existing(kind=daily, created_at__range=(now - EVERY, now))
    )


def _back_up(prefix: str, replaceable: list[Path], keep: int) -> Path:
    path = making.named_for_now(settings.PULS_BACKUP_DIR, prefix)
    with making.as_backup_failure(path.parent):
        for folder in (path.parent, settings.PULS_DATA_DIR):
            file.remove_stale_drafts(folder)
        earlier = sorted(set(replaceable) - {path}, reverse=True)
        if missing := making.missing_bytes(path.parent):
            _make_room(earlier, missing)
        making.back_up(path)
        for old in [old for old in earlier if old.exists()][keep - 1 :]:
            old.unlink()
    return path


def _make_room(newest_first: list[Path], missing: int) -> None:
    """Delete old backups if that frees enough space, but never the newest good one."""
    for good in newest_first:
        with suppress(BackupFailed):
            # An encrypted one was verified when it was made, and cannot be again.
            if not encryption.is_encrypted(good):
                file.verify(good)
            spare = [path for path in newest_first if path != good]
            if sum(path.stat().st_size for path in spare) >= missing:
                while missing > 0:
                    missing -= spare[-1].stat().st_size
                    spare.pop().unlink()
            return
