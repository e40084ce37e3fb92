from typing import Any

from django.db import migrations, models


def fill_identifiers(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    alerts = apps.get_model("pulshealth", "Alert").objects.using(database)
    rules = apps.get_model("pulshealth", "Rule").objects.using(database)
    for pk, facts in list(alerts.filter(facts__isnull=False).values_list("pk", "facts")):
        alerts.filter(pk=pk).update(identifier=facts["identifier"])
    # If its rule is gone, so is the type. An unknown one counts as intimate.
    alerts.filter(key__startswith="missing:").update(identifier="unknown")
    for rule in rules.filter(kind="missing"):
        alerts.filter(key=f"missing:{rule.pk}").update(identifier=rule.identifier)


class Migration(migrations.Migration):
    dependencies = [
        ("pulshealth", "0005_who_was_told"),
    ]

    operations = [
        migrations.AddField(
            model_name="alert",
            name="identifier",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.RunPython(fill_identifiers, migrations.RunPython.noop),
    ]
