"""What is wrong with the server: its backups, its disks and its channels."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince
from django.utils.translation import gettext

from accounts.models import Person
from database.location import store_folder
from ingest.instants import from_datetime
from productapi.text.alerts import facts
from productapi.text.dates import ago
from pulshealth.alerts import sending
from pulshealth.alerts.notices import Notice
from pulshealth.backups import inventory
from pulshealth.backups.restoring import restore_advice
from pulshealth.models import Alert, BackupEvent, Channel, Delivery, Rule

OLD = timedelta(days=2)
NOT_COPIED = "backup:not-copied"
# A disk is nearly full with less than this share free, within these bounds in bytes.
FREE_SHARE, LEAST_FREE, MOST_FREE = 0.05, 500e6, 10e9
_backups = BackupEvent.objects.exclude(kind=BackupEvent.Kind.RESTORE).exclude(file="", error="")
unreviewed_restores = BackupEvent.objects.filter(kind=BackupEvent.Kind.RESTORE, reviewed=False)


def backup_notices() -> Iterator[Notice]:
    link = reverse("admin:pulshealth_backupevent_changelist")
    for notice in _about_backups():
        yield notice._replace(link=link, link_text=gettext("Backups"))


def _about_backups() -> Iterator[Notice]:
    latest, good, now = _backups.first(), next(inventory.existing(), None), timezone.now()
    if latest and latest.error:
        failed = facts.BackupFailed(latest.kind == BackupEvent.Kind.DAILY, latest.error)
        yield Notice.of(failed, tone="bad", key="backup:failed", rule=Rule.Kind.BACKUP)
    tried = _backups.exclude(copy_ended_at=None).first() if settings.PULS_BACKUP_COMMAND else None
    if tried and tried.copy_error:
        not_copied = facts.BackupNotCopied(tried.copy_error)
        yield Notice.of(not_copied, tone="bad", key=NOT_COPIED, rule=Rule.Kind.BACKUP)
    if not good:
        is_due = Person.objects.filter(created_at__lt=now - OLD).exists()
        yield _overdue(facts.BackupOverdue(files_are_gone=_backups.filter(error="").exists()), is_due)
        return

    age = {"ago": ago(from_datetime(good.created_at))}
    is_exposed = good.same_disk and not (tried and tried.is_copied and now - tried.created_at < OLD)
    if now - good.created_at > OLD:
        yield _overdue(facts.BackupOverdue(from_datetime(good.created_at)), is_due=True)
    elif not is_exposed:
        yield Notice(gettext("The last backup was made %(ago)s.") % age, tone="good")
    if is_exposed:
        text = gettext(
            "The last backup was made %(ago)s, on the same disk as the data: if that dies, both are lost."
        )
        if settings.PULS_BACKUP_COMMAND:
            advice = gettext("Set PULS_BACKUP_DIR to a folder on another disk.")
        else:
            advice = gettext(
                "Set PULS_BACKUP_DIR to a folder on another disk, or copy it away with PULS_BACKUP_COMMAND."
            )
        yield Notice(f"{text % age} {advice}", key="backup:same-disk")


def _overdue(overdue: facts.BackupOverdue, is_due: bool) -> Notice:
    notice = Notice.of(overdue, key="backup:overdue")
    if not settings.PULS_BACKUP_KEEP:
        off = gettext("Daily backups are off (PULS_BACKUP_KEEP).")
        return notice._replace(text=f"{notice.text} {off}")
    return notice._replace(rule=Rule.Kind.BACKUP if is_due else "")


def restores() -> Iterator[Notice]:
    restore = unreviewed_restores.first()
    if restore and restore.data_from:
        age = timesince(restore.data_from, restore.created_at)
        text = gettext("This store was restored from a backup that was %(age)s old.") % {"age": age}
        yield Notice(
            f"{text} {restore_advice(restore.data_from)}",
            reverse("admin:restored"),
            gettext("Review who has access"),
            key=f"restore:{restore.pk}",
        )


def disks() -> Iterator[Notice]:
    folders: dict[facts.Disk, Path] = {"data": store_folder(), "backup": settings.PULS_BACKUP_DIR}
    by_device: dict[int, tuple[facts.Disk, Path]] = {}
    for name, folder in folders.items():
        with suppress(OSError):
            by_device.setdefault(folder.stat().st_dev, (name, folder))
    for name, folder in by_device.values():
        total, _, free = shutil.disk_usage(folder)
        enough = min(max(total * FREE_SHARE, LEAST_FREE), MOST_FREE)
        # It takes more room to end the alert, so that a disk near the limit does not send one after another.
        if free < enough or (free < 1.5 * enough and Alert.objects.filter(key=f"disk:{name}", ended_at=None)):
            full = facts.DiskNearlyFull(name, free, total)
            yield Notice.of(full, tone="bad", key=f"disk:{name}", rule=Rule.Kind.DISK)


def failing_channels() -> Iterator[Notice]:
    """A notice for each channel on which a message has failed since its last sent message or test."""
    for channel in Channel.objects.all():
        own = Delivery.objects.filter(channel=channel)
        tried = own.filter(attempts__gt=0)
        failed = tried.filter(next_try__isnull=False).last() or tried.last()
        if not failed or failed.sent_at:
            continue
        if failed.next_try or not channel.tested_at or channel.tested_at < failed.due_at:
            if failed.next_try:
                text = gettext("An alert could not be sent to %(channel)s. The server keeps trying.")
            else:
                text = gettext("An alert could not be sent to %(channel)s. The server gave up.")
            link = (
                reverse("admin:alerts") if channel.login_id else reverse("admin:channel", args=[channel.pk])
            )
            yield Notice(
                text % {"channel": channel.label},
                link,
                gettext("See the channel"),
                "bad",
                f"channel:{failed.pk}",
                detail=sending.translated(failed.error),
            )
