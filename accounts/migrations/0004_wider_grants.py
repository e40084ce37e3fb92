from typing import Any

from django.db import migrations, models


def end_access(apps: Any, schema_editor: Any) -> None:
    """Older backups hold session ids. And a former admin's links would work again after a promotion."""
    alias = schema_editor.connection.alias
    if "django_session" in schema_editor.connection.introspection.table_names():
        schema_editor.execute("DELETE FROM django_session")
    links = apps.get_model("accounts", "Invitation").objects.using(alias).exclude(made_by=None)
    links.exclude(made_by__is_active=True, made_by__is_superuser=True).delete()


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_source_choices"),
    ]

    operations = [
        migrations.AddField(
            model_name="grant",
            name="carer",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="grant",
            name="records",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="invitation",
            name="carer",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="invitation",
            name="records",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="token",
            name="records",
            field=models.BooleanField(
                db_default=False, default=False, verbose_name="reads records and notes"
            ),
        ),
        migrations.RunPython(end_access, migrations.RunPython.noop),
    ]
