"""Brings the store's tables up to this version."""

import math

from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from accounts.db.locks import holding


def migrate() -> None:
    with holding("migrate", wait=math.inf):
        executor = MigrationExecutor(connection)
        loader = executor.loader
        if unknown := set(loader.applied_migrations) - set(loader.graph.nodes):
            name = ".".join(min(unknown))
            raise CommandError(f"This store was written by a newer version ({name}). Upgrade the server.")
        if executor.migration_plan(loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
