from typing import Any

from django.db import migrations, models
from django.db.models import F


def fill_in(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    channels = apps.get_model("pulshealth", "Channel").objects.using(alias)
    deliveries = apps.get_model("pulshealth", "Delivery").objects.using(alias)
    channels.filter(login__isnull=False, tested_at=None).update(new_address=F("address"), address="")
    for channel_id, name in channels.values_list("id", "name"):
        deliveries.filter(channel=channel_id, sent_at__isnull=False).update(sent_to=name)


class Migration(migrations.Migration):
    dependencies = [("pulshealth", "0004_weekly_summaries")]

    operations = [
        migrations.AddField(model_name="backupevent", name="report", field=models.JSONField(null=True)),
        migrations.AddField(
            model_name="channel", name="new_address", field=models.TextField(blank=True, db_default="")
        ),
        migrations.AddField(
            model_name="delivery", name="sent_to", field=models.TextField(blank=True, db_default="")
        ),
        migrations.RunPython(fill_in),
    ]
