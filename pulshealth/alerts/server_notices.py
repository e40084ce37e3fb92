"""What is wrong with the server: its backups, its disks and its channels."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from accounts.models import Person
from database.location import store_folder
from pulshealth.alerts.notices import Notice
from pulshealth.backups import inventory
from pulshealth.backups.restoring import restore_advice
from pulshealth.models import Alert, BackupEvent, Channel, Delivery, Rule

OLD = timedelta(days=2)
# A disk is nearly full with less than this share free, within these bounds in bytes.
FREE_SHARE, LEAST_FREE, MOST_FREE = 0.05, 500e6, 10e9
_backups = BackupEvent.objects.exclude(kind=BackupEvent.Kind.RESTORE).exclude(file="", error="")
unreviewed_restores = BackupEvent.objects.filter(kind=BackupEvent.Kind.RESTORE, reviewed=False)


def backup_notices() -> Iterator[Notice]:
    latest, good, now = _backups.first(), next(inventory.existing(), None), timezone.now()
    link = reverse("admin:pulshealth_backupevent_changelist"), "Backups"
    if latest and latest.error:
        text = f"The {'daily ' if latest.kind == BackupEvent.Kind.DAILY else ''}backup failed. {latest.error}"
        yield Notice(text, *link, "bad", "backup:failed", Rule.Kind.BACKUP, "The backup failed")
    tried = _backups.exclude(copy_ended_at=None).first() if settings.PULS_BACKUP_COMMAND else None
    if tried and tried.copy_error:
        text = "PULS_BACKUP_COMMAND did not copy the backup away. The server tries again every hour."
        title = "The backup was not copied"
        yield Notice(text, *link, "bad", "backup:not-copied", Rule.Kind.BACKUP, title, tried.copy_error)
    off = "" if settings.PULS_BACKUP_KEEP else " Daily backups are off (PULS_BACKUP_KEEP)."
    overdue = Notice("", *link, key="backup:overdue", title="The backup is overdue")
    rule = "" if off else Rule.Kind.BACKUP
    if not good:
        gone = _backups.filter(error="").exists()
        text = f"{'The files of earlier backups are gone' if gone else 'There is no backup yet'}.{off}"
        is_due = Person.objects.filter(created_at__lt=now - OLD).exists()
        yield overdue._replace(text=text, rule=rule if is_due else "")
        return
    age = f"The last backup was made {naturaltime(good.created_at)}"
    is_exposed = good.same_disk and not (tried and tried.is_copied and now - tried.created_at < OLD)
    if now - good.created_at > OLD:
        yield overdue._replace(text=f"{age}, which is old.{off}", rule=rule)
    elif not is_exposed:
        yield Notice(f"{age}.", *link, tone="good")
    if is_exposed:
        copy = "" if settings.PULS_BACKUP_COMMAND else ", or copy it away with PULS_BACKUP_COMMAND"
        advice = f"Set PULS_BACKUP_DIR to a folder on another disk{copy}."
        text = f"{age}, on the same disk as the data: if that dies, both are lost. {advice}"
        yield Notice(text, *link, key="backup:same-disk")


def restores() -> Iterator[Notice]:
    restore = unreviewed_restores.first()
    if restore and restore.data_from:
        age = timesince(restore.data_from, restore.created_at)
        text = (
            f"This store was restored from a backup that was {age} old. {restore_advice(restore.data_from)}"
        )
        yield Notice(text, reverse("admin:restored"), "Review who has access", key=f"restore:{restore.pk}")


def disks() -> Iterator[Notice]:
    by_device: dict[int, tuple[str, Path]] = {}
    for name, folder in (("data", store_folder()), ("backup", settings.PULS_BACKUP_DIR)):
        with suppress(OSError):
            by_device.setdefault(folder.stat().st_dev, (name, folder))
    for name, folder in by_device.values():
        total, _, free = shutil.disk_usage(folder)
        enough = min(max(total * FREE_SHARE, LEAST_FREE), MOST_FREE)
        # It takes more room to end the alert, so that a disk near the limit does not send one after another.
        if free < enough or (free < 1.5 * enough and Alert.objects.filter(key=f"disk:{name}", ended_at=None)):
            text = f"The {name} disk has only {free / 1e9:.1f} GB free of {total / 1e9:,.0f} GB."
            yield Notice(
                text,
                tone="bad",
                key=f"disk:{name}",
                rule=Rule.Kind.DISK,
                title=f"The {name} disk is nearly full",
            )


def failing_channels() -> Iterator[Notice]:
    """A notice for each channel on which a message has failed since its last sent message or test."""
    for channel in Channel.objects.all():
        own = Delivery.objects.filter(channel=channel)
        tried = own.filter(attempts__gt=0)
        failed = tried.filter(next_try__isnull=False).last() or tried.last()
        if not failed or failed.sent_at:
            continue
        if failed.next_try or not channel.tested_at or channel.tested_at < failed.due_at:
            outlook = "The server keeps trying." if failed.next_try else "The server gave up."
            text = f"An alert could not be sent to {channel}. {outlook}"
            link = (
                reverse("admin:alerts") if channel.login_id else reverse("admin:channel", args=[channel.pk])
            )
            yield Notice(text, link, "See the channel", "bad", f"channel:{failed.pk}", detail=failed.error)
