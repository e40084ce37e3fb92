from typing import Any

from django.db.models import UniqueConstraint


class UniqueOnPostgres(UniqueConstraint):
    """SQLite gets no constraint, so there the code must see to it."""

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        return None if _is_sqlite(schema_editor) else super().constraint_sql(model, schema_editor)

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        return None if _is_sqlite(schema_editor) else super().create_sql(model, schema_editor)

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return None if _is_sqlite(schema_editor) else super().remove_sql(model, schema_editor)


def _is_sqlite(schema_editor: Any) -> bool:
    return schema_editor.connection.vendor == "sqlite"
