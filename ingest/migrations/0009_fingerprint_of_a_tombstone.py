from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0008_repairs_run_once")]

    operations = [
        migrations.AddField(
            model_name="tombstone", name="fingerprint", field=models.SmallIntegerField(null=True)
        ),
        migrations.AddField(model_name="tombstone", name="spared", field=models.JSONField(null=True)),
    ]
