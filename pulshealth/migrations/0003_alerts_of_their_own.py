import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_source_choices"),
        ("pulshealth", "0002_alerts_and_backup_copies"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Relay",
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
                        choices=[("email", "e-mail"), ("ntfy", "ntfy")], max_length=10, unique=True
                    ),
                ),
                ("url", models.TextField()),
                ("host", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="Subscription",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("alerts", models.BooleanField(default=False)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="channel",
            name="one_channel_by_setting",
        ),
        migrations.AddField(
            model_name="alert",
            name="ended_as",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="alert",
            name="facts",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="alert",
            name="rule",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="channel",
            name="address",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.AddField(
            model_name="channel",
            name="code",
            field=models.CharField(blank=True, db_default="", max_length=20),
        ),
        migrations.AddField(
            model_name="channel",
            name="login",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="dismissal",
            name="size",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="rule",
            name="days",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AlterField(
            model_name="rule",
            name="kind",
            field=models.CharField(
                choices=[
                    ("silent", "A phone is silent for 48 hours"),
                    ("refused", "Batches keep being refused"),
                    ("deleted", "A phone deletes unusually many samples"),
                    ("fall", "A fall"),
                    ("rhythm", "An irregular rhythm notice"),
                    ("fibrillation", "An ECG with atrial fibrillation"),
                    ("pressure", "A very high blood pressure"),
                    ("glucose", "A very low glucose"),
                    ("symptom", "Fainting, or severe chest pain or breathlessness"),
                    ("outside", "A reading outside its target range"),
                    ("skipped", "A skipped dose"),
                    ("above", "A reading above a value"),
                    ("below", "A reading below a value"),
                    ("up", "A rise within a number of days"),
                    ("down", "A drop within a number of days"),
                    ("missing", "No reading for a number of days"),
                    ("backup", "A backup or its copy failed, or is overdue"),
                    ("disk", "A disk is nearly full"),
                ],
                max_length=20,
            ),
        ),
        migrations.AddField(
            model_name="channel",
            name="relay",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, to="pulshealth.relay"
            ),
        ),
        migrations.AddConstraint(
            model_name="channel",
            constraint=models.UniqueConstraint(
                condition=models.Q(("login", None), ("url", "")),
                fields=("url",),
                name="one_channel_by_setting",
            ),
        ),
        migrations.AddConstraint(
            model_name="channel",
            constraint=models.UniqueConstraint(fields=("login", "relay"), name="one_channel_for_each_relay"),
        ),
        migrations.AddField(
            model_name="subscription",
            name="login",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="subscription",
            name="person",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="accounts.person"),
        ),
        migrations.AddConstraint(
            model_name="subscription",
            constraint=models.UniqueConstraint(fields=("login", "person"), name="subscription_identity"),
        ),
    ]
