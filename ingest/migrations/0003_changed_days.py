import django.db.models.deletion
from django.db import migrations, models

import ingest.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_person_epoch"),
        ("ingest", "0002_held_ranges"),
    ]

    operations = [
        migrations.AddField(
            model_name="dailyvalue",
            name="high",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="dailyvalue",
            name="low",
            field=models.FloatField(null=True),
        ),
        migrations.CreateModel(
            name="ChangedDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start_us", ingest.models.fields.InstantField(verbose_name="UTC day")),
                ("version", models.BigIntegerField()),
                (
                    "person",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.person",
                    ),
                ),
                (
                    "type",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.sampletype",
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["person", "version"], name="changedday_by_version")],
                "constraints": [
                    models.UniqueConstraint(fields=("type", "start_us"), name="changedday_identity")
                ],
            },
        ),
    ]
