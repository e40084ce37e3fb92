"""Runs PULS_BACKUP_COMMAND on the newest backup that the server has made, to copy it elsewhere."""

import logging
import os
import signal
import subprocess
import tempfile
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from threading import Thread

from django.conf import settings
from django.db import connection
from django.utils import timezone

from database.faults import TRANSIENT
from database.locks import holding
from pulshealth.backups import encryption, inventory
from pulshealth.models import BackupEvent

log = logging.getLogger("pulshealth.backups")

KINDS = (BackupEvent.Kind.DAILY, BackupEvent.Kind.ASKED)
RETRY_AFTER = timedelta(hours=1)
_SHOWN_BYTES = 400
_running: list[Thread] = []


def start_if_due() -> None:
    """In a thread, so that a slow upload holds up no job."""
    if not any(thread.is_alive() for thread in _running) and _due():
        _running[:] = [Thread(target=_in_thread, daemon=True)]
        _running[0].start()


def copy_if_due() -> None:
    with holding("backup-copy") as alone:
        if alone and (event := _due()):
            error = _run(event.file)
            log.log(
                logging.ERROR if error else logging.INFO, "backup %s", "not copied" if error else "copied"
            )
            BackupEvent.objects.filter(pk=event.pk).update(copy_ended_at=timezone.now(), copy_error=error)


def _in_thread() -> None:
    with suppress(*TRANSIENT):
        copy_if_due()
    connection.close()


def _due() -> BackupEvent | None:
    newest = next(inventory.existing(kind__in=KINDS), None) if settings.PULS_BACKUP_COMMAND else None
    if not newest or newest.is_copied or inventory.is_on_another_host(newest):
        return None
    if not encryption.may_leave(Path(newest.file)):
        return None
    return None if newest.copy_ended_at and timezone.now() - newest.copy_ended_at < RETRY_AFTER else newest


def _run(path: str) -> str:
    """Why the command failed, or nothing."""
    limit = settings.PULS_BACKUP_COMMAND_SECONDS
    # The server's own secrets are none of its business.
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PULS_") and k != "DATABASE_URL"}
    try:
        with tempfile.TemporaryFile(dir=settings.PULS_DATA_DIR) as output:
            process = subprocess.Popen(
                [*settings.PULS_BACKUP_COMMAND, path],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env=environment,
                process_group=0,
            )
            try:
                status = process.wait(limit)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                return f"It was stopped after {limit:,} seconds (PULS_BACKUP_COMMAND_SECONDS)."
            output.seek(max(output.tell() - _SHOWN_BYTES, 0))
            said = " ".join(output.read().decode(errors="replace").replace("\0", " ").split())
    except OSError as error:
        return f"It could not be started: {error.strerror}."
    return f"It ended with status {status}{f': {said}' if said else '.'}" if status else ""
