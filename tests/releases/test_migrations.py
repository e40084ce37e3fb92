"""A migration does the same in every later version, so it imports no logic that may change."""

import ast
from pathlib import Path

from django.apps import apps

from tests.support.server import ROOT

# What Django itself writes into a migration: the classes of columns and constraints, and their options.
SCHEMA_NAMES = (
    "accounts.models.new_epoch",
    "accounts.zones.validate_zone",
    "database.constraints.UniqueOnPostgres",
    "ingest.feeds.choices",
    "ingest.models.fields.BytesField",
    "ingest.models.fields.InstantField",
    "ingest.models.fields.JSONTextField",
    "ingest.models.fields.PackedField",
    "ingest.models.fields.RawUUIDField",
)
PACKAGES = {path.parent.name for path in ROOT.glob("*/__init__.py")}


def live_names(source):
    """The dotted names of this project that the code uses, but for schema names and frozen copies."""
    tree = ast.parse(source)
    names, dotted, packages = set(), set(), set()
    # In `a.b.c`, these are `a.b` and `a`.
    beginnings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "use an absolute import"
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names if alias.asname)
            packages.update(alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.Attribute) and node not in beginnings:
            dotted.add(ast.unparse(node))
    names.update(name for name in dotted if name.split(".")[0] in packages)
    live = set()
    for name in names:
        if name.split(".")[0] in PACKAGES and name not in SCHEMA_NAMES and ".migrations._" not in name:
            live.add(name)
    return live


def test_no_migration_uses_live_logic():
    files = []
    for app in apps.get_app_configs():
        if app.name.split(".")[0] in PACKAGES:
            files += Path(app.path).glob("migrations/*.py")
    assert len(files) >= 22
    for file in files:
        assert live_names(file.read_text()) == set(), file


def test_each_way_to_import_is_noticed():
    source = """
import ingest.feeds
import ingest.store.identity as identity
def fill(apps, editor):
    from ingest.catalog import units
    return ingest.feeds.by_number(1), ingest.feeds.choices
"""
    assert live_names(source) == {"ingest.store.identity", "ingest.catalog.units", "ingest.feeds.by_number"}
