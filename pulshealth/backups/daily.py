"""The backups that `serve` makes by itself."""

import logging
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from accounts.db.locks import holding
from accounts.models import Person
from pulshealth.backups import file, making
from pulshealth.backups.file import BackupFailed
from pulshealth.models import BackupEvent

log = logging.getLogger("pulshealth.backups")

EVERY = timedelta(days=1)
RETRY_AFTER = timedelta(hours=1)
UPGRADES_KEPT = 2


def back_up_if_due() -> None:
    if not _is_due():
        return
    with holding("backup") as alone:
        if alone and _is_due():
            try:
                making.record(BackupEvent.Kind.DAILY, _back_up("daily", settings.PULS_BACKUP_KEEP))
                log.info("daily backup made")
            except BackupFailed as failure:
                log.error("daily backup failed: %s", failure)
                with transaction.atomic():
                    BackupEvent.objects.create(kind=BackupEvent.Kind.DAILY, error=str(failure))


def back_up_before_upgrade() -> Path:
    with holding("backup", wait=3600):
        return _back_up("before-upgrade", UPGRADES_KEPT)


def _is_due() -> bool:
    now = timezone.now()
    recent = Q(error="", created_at__gt=now - EVERY) | Q(created_at__gt=now - RETRY_AFTER)
    done = BackupEvent.objects.filter(recent, kind=BackupEvent.Kind.DAILY, created_at__lte=now)
    return settings.PULS_BACKUP_KEEP > 0 and not done.exists() and Person.objects.exists()


def _back_up(prefix: str, keep: int) -> Path:
    path = making.named_for_now(settings.PULS_BACKUP_DIR, prefix)
    with making.explained(path.parent):
        file.remove_stale_drafts(path.parent)
        earlier = sorted(set(path.parent.glob(f"{prefix}-????????-??????.backup")) - {path}, reverse=True)
        if missing := making.missing_bytes(path.parent):
            _make_room(earlier, missing)
        making.back_up(path)
        for old in [old for old in earlier if old.exists()][keep - 1 :]:
            old.unlink()
    return path


def _make_room(newest_first: list[Path], missing: int) -> None:
    """Give up old backups if that is enough, but never the newest good one."""
    for good in newest_first:
        with suppress(BackupFailed):
            file.verify(good)
            spare = [path for path in newest_first if path != good]
            if sum(path.stat().st_size for path in spare) >= missing:
                while missing > 0:
                    missing -= spare[-1].stat().st_size
                    spare.pop().unlink()
            return
