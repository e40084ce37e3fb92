from typing import Any

from django.db import migrations, models

from pulshealth.migrations._alert_codes import coded, end_code


def store_codes(apps: Any, schema_editor: Any) -> None:
    """Keys, cursors and deliveries stay, so what was sent is not sent again and what waits still goes."""
    database = schema_editor.connection.alias
    alerts = apps.get_model("pulshealth", "Alert").objects.using(database)
    deliveries = apps.get_model("pulshealth", "Delivery").objects.using(database)
    refusals = apps.get_model("ingest", "RefusedBatch").objects.using(database)
    # The type of the first open alert about each blood pressure.
    pressures: dict[tuple[Any, ...], str] = {}
    for alert in list(alerts.order_by("pk")):
        code, facts = coded(alert)
        changes: dict[str, Any] = {"code": code, "facts": facts}
        if code == "reading":
            changes["identifier"] = facts["identifier"]
        if alert.ended_at:
            changes["end_code"] = end_code(alert.outcome)
        elif facts.get("systolic") and facts.get("diastolic"):
            # Each half had an alert of its own.
            whole = (
                alert.person_id,
                alert.rule,
                facts["start_us"],
                facts["side"],
                facts["systolic"],
                facts["diastolic"],
            )
            if pressures.setdefault(whole, facts["identifier"]) != facts["identifier"]:
                changes |= {"ended_at": alert.raised_at, "end_code": "sameReading"}
                deliveries.filter(alert=alert).exclude(next_try=None).update(next_try=None, error="")
        elif alert.key == f"refused:{alert.person_id}":
            # Release 1.1.0 did not name the phone. Under that key it would end, and be raised again.
            latest = refusals.filter(person=alert.person_id).order_by("pk").last()
            if latest:
                key = f"{alert.key}:{latest.token_id or 0}:{latest.sender or 0}"
                if not alerts.filter(key=key, ended_at=None).exists():
                    changes["key"] = key
        alerts.filter(pk=alert.pk).update(**changes)
    if schema_editor.connection.vendor == "postgresql":
        # It refuses to alter a table while checks of its rows are pending.
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0005_care_and_training"),
        ("pulshealth", "0006_type_of_an_alert"),
    ]

    operations = [
        migrations.AddField(model_name="alert", name="code", field=models.TextField(db_default="")),
        migrations.AddField(
            model_name="alert", name="end_code", field=models.TextField(blank=True, db_default="")
        ),
        migrations.RunPython(store_codes),
        migrations.RemoveField(model_name="alert", name="title"),
        migrations.RemoveField(model_name="alert", name="text"),
        migrations.RemoveField(model_name="alert", name="reading"),
        migrations.RemoveField(model_name="alert", name="topic"),
        migrations.RemoveField(model_name="alert", name="ended_as"),
        migrations.RemoveField(model_name="alert", name="outcome"),
    ]
