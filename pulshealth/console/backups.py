"""What the console tells an admin of backups and restores."""

from collections.abc import Iterator
from datetime import timedelta

from django.conf import settings
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from accounts.admin.history import record
from accounts.admin.scope import page, require_admin
from accounts.models import Token
from pulshealth.backups import inventory
from pulshealth.backups.restoring import restore_advice
from pulshealth.console.warnings import Notice
from pulshealth.models import BackupEvent

OLD = timedelta(days=2)
_backups = BackupEvent.objects.exclude(kind=BackupEvent.Kind.RESTORE)
_restores = BackupEvent.objects.filter(kind=BackupEvent.Kind.RESTORE, reviewed=False)


def backup_notices() -> Iterator[Notice]:
    latest, good = _backups.first(), next(inventory.existing(), None)
    link = reverse("admin:pulshealth_backupevent_changelist"), "Backups"
    if latest and latest.error:
        yield Notice(f"The daily backup failed. {latest.error}", *link, tone="bad")
    off = "" if settings.PULS_BACKUP_KEEP else " Daily backups are off (PULS_BACKUP_KEEP)."
    if not good:
        gone = _backups.filter(error="").exists()
        yield Notice(f"{'The files of earlier backups are gone' if gone else 'There is no backup yet'}.{off}")
        return
    age = f"The last backup was made {naturaltime(good.created_at)}"
    if timezone.now() - good.created_at > OLD:
        yield Notice(f"{age}, which is old.{off}", *link)
    elif not good.same_disk:
        yield Notice(f"{age}.", *link, tone="good")
    if good.same_disk:
        advice = "Set PULS_BACKUP_DIR to a folder on another disk."
        yield Notice(f"{age}, on the same disk as the data: if that dies, both are lost. {advice}", *link)


def restore_notices(request: HttpRequest) -> Iterator[Notice]:
    """For members too, whose phones must sync again."""
    restore = _restores.first()
    if restore and restore.data_from:
        age = timesince(restore.data_from, restore.created_at)
        link = reverse("admin:restored") if request.user.is_superuser else ""
        text = (
            f"This store was restored from a backup that was {age} old. {restore_advice(restore.data_from)}"
        )
        yield Notice(text, link, "Review the live tokens")


def review(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    if request.method == "POST":
        with transaction.atomic():
            record(request, list(_restores.all()), "Reviewed the restore.")
            _restores.update(reviewed=True)
        return redirect("admin:index")
    notices = [notice._replace(link="") for notice in restore_notices(request)]
    tokens = Token.objects.filter(revoked_at=None).select_related("person")
    return page(request, "restored", "After the restore", notices=notices, tokens=tokens)
