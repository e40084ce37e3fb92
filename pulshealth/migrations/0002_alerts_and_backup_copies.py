import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_sharing_and_preferences"),
        ("pulshealth", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AlertCursor",
            fields=[
                (
                    "person",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="accounts.person",
                    ),
                ),
                ("sample_id", models.BigIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="backupevent",
            name="copy_ended_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="backupevent",
            name="copy_error",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="backupevent",
            name="host",
            field=models.CharField(blank=True, db_default="", max_length=16),
        ),
        migrations.AlterField(
            model_name="backupevent",
            name="kind",
            field=models.CharField(
                choices=[
                    ("daily", "Daily"),
                    ("manual", "By command"),
                    ("asked", "From the console"),
                    ("restore", "Restore"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField()),
                ("title", models.TextField()),
                ("text", models.TextField()),
                ("reading", models.TextField(blank=True)),
                ("excess", models.FloatField(default=0)),
                ("topic", models.TextField(blank=True)),
                ("link", models.TextField()),
                ("lasting", models.BooleanField(default=False)),
                ("raised_at", models.DateTimeField(auto_now_add=True, db_index=True)),
                ("ended_at", models.DateTimeField(null=True)),
                ("outcome", models.TextField(blank=True)),
                (
                    "person",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="accounts.person"
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Channel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("url", models.TextField(blank=True)),
                ("household", models.BooleanField(default=True, verbose_name="a household channel")),
                ("with_readings", models.BooleanField(default=False, verbose_name="include readings")),
                ("origin", models.TextField(blank=True)),
                ("tested_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("url", "")), fields=("url",), name="one_channel_by_setting"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ending", models.BooleanField(default=False)),
                ("due_at", models.DateTimeField()),
                ("next_try", models.DateTimeField(db_index=True, null=True)),
                ("attempts", models.IntegerField(default=0)),
                ("sent_at", models.DateTimeField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "alert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="pulshealth.alert",
                    ),
                ),
                (
                    "channel",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="pulshealth.channel"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Dismissal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                (
                    "login",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("silent", "A phone is silent for 48 hours"),
                            ("refused", "Batches keep being refused"),
                            ("deleted", "A phone deletes unusually many samples"),
                            ("fall", "A fall"),
                            ("rhythm", "An irregular rhythm notice"),
                            ("fibrillation", "An ECG with atrial fibrillation"),
                            ("outside", "A reading outside its target range"),
                            ("skipped", "A skipped dose"),
                            ("above", "A reading above a value"),
                            ("below", "A reading below a value"),
                            ("missing", "No reading for a number of days"),
                            ("backup", "A backup or its copy failed, or is overdue"),
                            ("disk", "A disk is nearly full"),
                        ],
                        max_length=20,
                    ),
                ),
                ("identifier", models.CharField(blank=True, max_length=200)),
                ("value", models.FloatField(null=True)),
                ("enabled", models.BooleanField(default=True)),
                ("units", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "channel",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="pulshealth.channel"
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="accounts.person"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddConstraint(
            model_name="alert",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)), fields=("key",), name="alert_identity"
            ),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(
                fields=("alert", "channel", "ending"), name="delivery_identity"
            ),
        ),
        migrations.AddConstraint(
            model_name="dismissal",
            constraint=models.UniqueConstraint(fields=("login", "key"), name="dismissal_identity"),
        ),
    ]
