"""Brings the store's tables up to this version, after a backup and only while nothing else uses them."""

import logging
import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from accounts.models import Person, Token
from database.locks import holding
from database.upkeep import migrating
from ingest.upgrades import repairs
from pulshealth.backups.daily import back_up_before_upgrade
from pulshealth.backups.file import BackupFailed

log = logging.getLogger("pulshealth.backups")

# A server that has just been stopped may take a moment to release its lock.
WAIT_SECONDS = 2


def migrate() -> None:
    with upgrading() as is_needed:
        if is_needed:
            apply_migrations()
        repairs.queue_new_steps()


def apply_migrations() -> None:
    """With data that can take a while, so each step is then named. Standard output is the command's own."""
    call_command("migrate", verbosity=int(has_data()), stdout=sys.stderr, interactive=False, skip_checks=True)


@contextmanager
def upgrading() -> Iterator[bool]:
    """Yield whether migrations are waiting. If so, the store has been backed up and is locked for them."""
    with holding("migrate", wait=math.inf):
        with holding("serving", shared=True) as free:
            if not free:
                raise CommandError("A restore is in progress. Try again when it has finished.")
            executor = MigrationExecutor(connection)
        _refuse_newer(executor)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            yield False
            return
        with holding("serving", wait=WAIT_SECONDS) as alone:
            if not alone:
                raise CommandError(
                    "This version must upgrade the store, but an older server or import is still using it. "
                    "Nothing was changed. Stop it on every host, and restart the server to upgrade."
                )
            if has_data():
                _back_up(len(executor.loader.applied_migrations))
            with migrating():
                yield True


def unknown_migration(executor: MigrationExecutor) -> str | None:
    unknown = set(executor.loader.applied_migrations) - set(executor.loader.graph.nodes)
    return ".".join(min(unknown)) if unknown else None


def has_data() -> bool:
    """Whether the store has a person, token or login. Reads no column that an older store may lack."""
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model.objects.exists() for model in (Person, Token, User))


def _refuse_newer(executor: MigrationExecutor) -> None:
    if name := unknown_migration(executor):
        raise CommandError(f"This store was written by a newer version ({name}). Upgrade the server.")


def _back_up(migrations_applied: int) -> None:
    log.info("backing up, since the store must be upgraded")
    try:
        log.info("backed up to %s before upgrading the store", back_up_before_upgrade(migrations_applied))
    except BackupFailed as failure:
        raise CommandError(
            f"The store was not upgraded, since its backup failed. {failure} See PULS_BACKUP_DIR."
        ) from None
