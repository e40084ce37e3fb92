"""The Backups page, and what the console says after a restore."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.core.paginator import Paginator
from django.db import transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext

from accounts.admin.history import record
from accounts.admin.scope import page, require_admin
from accounts.logins import active_logins, role_of
from accounts.models import Grant, Token
from productapi.transfers import long_transfer
from pulshealth.alerts import server_notices
from pulshealth.alerts.overview import channels_and_contents
from pulshealth.backups import copying, daily, encryption, inventory, making
from pulshealth.command_line import command
from pulshealth.console.notices import restore_notices
from pulshealth.models import BackupEvent

LISTED = 20


class Listed(NamedTuple):
    event: BackupEvent
    # None unless the file is on this host.
    size: int | None
    encrypted: bool
    elsewhere: bool


def overview(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    if request.method == "POST":
        with transaction.atomic():
            daily.ask()
            record(request, ["Backups"], "Asked for a backup.")
        return redirect(request.path)
    # Read before the list, which would otherwise lack a backup that ends in between, and not reload.
    waiting = daily.waiting.exists()
    listed = Paginator(BackupEvent.objects.exclude(file="", error=""), LISTED).get_page(
        request.GET.get("page")
    )
    newest = next(inventory.existing(), None)
    identity = ["--identity", "KEYFILE"] if settings.PULS_BACKUP_RECIPIENT else []
    return page(
        request,
        "backups",
        gettext("Backups"),
        notices=[notice._replace(link="", key="") for notice in server_notices.backup_notices()],
        rows=list(map(_listed, listed)),
        listed=listed,
        waiting=waiting,
        key_command=command("backup_key"),
        restore_command=command("restore", newest.file if newest else "FILE", *identity),
        folder=settings.PULS_BACKUP_DIR,
        keep=settings.PULS_BACKUP_KEEP,
        encrypts=bool(settings.PULS_BACKUP_RECIPIENT),
        copies=bool(settings.PULS_BACKUP_COMMAND),
        next_to_copy=next(inventory.existing(kind__in=copying.KINDS), None),
    )


@long_transfer
def download(request: HttpRequest, event_pk: int) -> HttpResponseBase:
    require_admin(request)
    event = get_object_or_404(BackupEvent, pk=event_pk)
    path = Path(event.file)
    with suppress(OSError):
        # The name comes from the log, and by now another file may have it.
        if _listed(event).size is not None and making.is_our_backup(path) and encryption.may_leave(path):
            record(request, [path.name], "Downloaded the backup.")
            return FileResponse(path.open("rb"), as_attachment=True, content_type="application/octet-stream")
    raise Http404


def _listed(event: BackupEvent) -> Listed:
    path, elsewhere = Path(event.file), inventory.is_on_another_host(event)
    with suppress(OSError):
        if event.kind != BackupEvent.Kind.RESTORE and not elsewhere and path.is_file():
            return Listed(event, path.stat().st_size, encryption.is_encrypted(path), False)
    return Listed(event, None, False, elsewhere)


def review(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    if request.method == "POST":
        with transaction.atomic():
            record(request, list(server_notices.unreviewed_restores.all()), "Reviewed the restore.")
            server_notices.unreviewed_restores.update(reviewed=True)
        return redirect("admin:index")
    notices = [notice._replace(link="", key="") for notice in restore_notices(request)]
    tokens = Token.objects.live().select_related("person")
    logins = [(login, role_of(login)) for login in active_logins()]
    grants = Grant.objects.filter(login__is_active=True).select_related("login", "person")
    return page(
        request,
        "restored",
        gettext("After the restore"),
        notices=notices,
        restore=BackupEvent.objects.filter(kind=BackupEvent.Kind.RESTORE).first(),
        tokens=tokens,
        logins=logins,
        grants=grants,
        channels=channels_and_contents(),
    )
