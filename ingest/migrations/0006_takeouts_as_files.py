import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0005_care_and_training"),
    ]

    operations = [
        migrations.CreateModel(
            name="TakeoutHold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "table",
                    models.CharField(
                        choices=[
                            ("sample", "Sample"),
                            ("route", "Route"),
                            ("series", "Series"),
                            ("aggregate", "Aggregate"),
                            ("ring day", "Ring Day"),
                            ("note", "Note"),
                            ("medicine", "Medicine"),
                            ("record", "Record"),
                        ],
                        max_length=10,
                    ),
                ),
                ("first_id", models.BigIntegerField()),
                ("last_id", models.BigIntegerField()),
            ],
        ),
        migrations.AddField(
            model_name="batch",
            name="partly_ignored",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="by_admin",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="import",
            name="file_kind",
            field=models.CharField(max_length=20, null=True),
        ),
        migrations.AddField(
            model_name="import",
            name="source_choices",
            field=models.JSONField(default=dict),
        ),
        migrations.AddIndex(
            model_name="batch",
            index=models.Index(
                condition=models.Q(("partly_ignored__isnull", False)),
                fields=["person", "received_us"],
                name="batch_partly_ignored",
            ),
        ),
        migrations.AddField(
            model_name="takeouthold",
            name="held_by",
            field=models.ForeignKey(
                db_constraint=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="ingest.import",
            ),
        ),
        migrations.AddField(
            model_name="takeouthold",
            name="person",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="accounts.person",
            ),
        ),
        migrations.AddIndex(
            model_name="takeouthold",
            index=models.Index(fields=["person", "table", "last_id"], name="takeouthold_by_id"),
        ),
    ]
