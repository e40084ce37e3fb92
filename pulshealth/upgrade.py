"""Brings the store's tables up to this version."""

import logging
import math

from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from accounts.models import Person
from database.locks import holding
from pulshealth.backups.daily import back_up_before_upgrade
from pulshealth.backups.file import BackupFailed

log = logging.getLogger("pulshealth.backups")


def migrate() -> None:
    with holding("migrate", wait=math.inf):
        executor = MigrationExecutor(connection)
        if name := unknown_migration(executor):
            raise CommandError(f"This store was written by a newer version ({name}). Upgrade the server.")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if connection.vendor == "sqlite" and _has_people():
                _back_up(len(executor.loader.applied_migrations))
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def unknown_migration(executor: MigrationExecutor) -> str | None:
    unknown = set(executor.loader.applied_migrations) - set(executor.loader.graph.nodes)
    return ".".join(min(unknown)) if unknown else None


def _has_people() -> bool:
    return Person._meta.db_table in connection.introspection.table_names() and Person.objects.exists()


def _back_up(migrations_applied: int) -> None:
    try:
        log.info("backed up to %s before upgrading the store", back_up_before_upgrade(migrations_applied))
    except BackupFailed as failure:
        raise CommandError(
            f"The store was not upgraded, since its backup failed. {failure} See PULS_BACKUP_DIR."
        ) from None
