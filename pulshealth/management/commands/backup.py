from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import DatabaseError, connection

from accounts.models import Person
from ingest.progress import progress_bar
from pulshealth.backups import making
from pulshealth.backups.file import BackupFailed
from pulshealth.models import BackupEvent


class Command(BaseCommand):
    help = "Write a verified copy of the whole store to FILE. The server may keep running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")

    def handle(self, *args: Any, **options: Any) -> None:
        path = options["file"].expanduser().resolve()
        if Person._meta.db_table not in connection.introspection.table_names():
            raise CommandError(
                f"No store to back up. See DATABASE_URL and PULS_DATA_DIR ({settings.PULS_DATA_DIR})."
            )
        try:
            with progress_bar("Backing up") as progress:
                making.back_up(path, progress)
        except BackupFailed as failure:
            raise CommandError(f"{failure} No backup was made.") from None
        # The backup is good even if the console cannot be told of it.
        with suppress(DatabaseError):
            making.record(BackupEvent.Kind.MANUAL, path)
        state = "verified and encrypted" if settings.PULS_BACKUP_RECIPIENT else "verified"
        self.stdout.write(f"Backed up to {path} ({path.stat().st_size / 1e6:,.1f} MB, {state}).")
