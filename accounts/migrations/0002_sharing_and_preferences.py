from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.db import migrations, models

import accounts.models


def move_history(apps: Any, editor: Any) -> None:
    alias = editor.connection.alias
    logged = apps.get_model("admin", "LogEntry").objects.using(alias)
    history = apps.get_model("accounts", "HistoryEntry").objects.using(alias)
    for entry in logged.select_related("user").order_by("id"):
        # The real model words Django's JSON messages. It is not saved.
        worded = LogEntry(change_message=entry.change_message, action_flag=entry.action_flag)
        what = worded.get_change_message() or worded.get_action_flag_display()
        history.create(time=entry.action_time, who=entry.user.username, subject=entry.object_repr, what=what)
    logged.all().delete()


def mark_admin_links(apps: Any, editor: Any) -> None:
    invitations = apps.get_model("accounts", "Invitation").objects.using(editor.connection.alias)
    invitations.filter(person=None).update(kind="admin")


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="HistoryEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                ("who", models.TextField()),
                ("subject", models.TextField()),
                ("what", models.TextField()),
            ],
            options={
                "verbose_name_plural": "history entries",
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Preferences",
            fields=[
                (
                    "login",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "system",
                    models.CharField(
                        choices=[("metric", "Metric: km, kg, °C"), ("us", "US: mi, lb, °F")],
                        default="metric",
                        max_length=10,
                        verbose_name="units",
                    ),
                ),
                (
                    "weight",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("", "As above"),
                            ("kg", "Kilograms"),
                            ("lb", "Pounds"),
                            ("st", "Stone and pounds"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "glucose",
                    models.CharField(
                        choices=[("mg/dL", "mg/dL"), ("mmol/L", "mmol/L")], default="mg/dL", max_length=10
                    ),
                ),
                (
                    "energy",
                    models.CharField(choices=[("kcal", "kcal"), ("kJ", "kJ")], default="kcal", max_length=10),
                ),
                (
                    "clock",
                    models.SmallIntegerField(
                        choices=[(24, "24-hour: 17:30"), (12, "12-hour: 5:30 PM")], default=24
                    ),
                ),
                (
                    "date_order",
                    models.CharField(
                        choices=[("dmy", "31 Jan 2025"), ("mdy", "Jan 31, 2025"), ("ymd", "2025-01-31")],
                        default="dmy",
                        max_length=3,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="invitation",
            name="kind",
            field=models.CharField(
                choices=[("admin", "Admin"), ("member", "Member"), ("viewer", "Viewer"), ("reset", "Reset")],
                default="member",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="login",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="login_digest",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="invitation",
            name="made_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="recipient",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="invitation",
            name="routes",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="invitation",
            name="used",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="person",
            name="epoch",
            field=models.BigIntegerField(default=accounts.models.new_epoch),
        ),
        migrations.AddField(
            model_name="token",
            name="expires_at",
            field=models.DateTimeField(blank=True, null=True, verbose_name="expires"),
        ),
        migrations.AddField(
            model_name="token",
            name="revoked_by",
            field=models.CharField(blank=True, db_default="", max_length=200),
        ),
        migrations.CreateModel(
            name="Grant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("routes", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "login",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="grants",
                        to="accounts.person",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [models.UniqueConstraint(fields=("login", "person"), name="grant_identity")],
            },
        ),
        migrations.CreateModel(
            name="Pin",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("type_id", models.IntegerField()),
                (
                    "login",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="accounts.person"),
                ),
            ],
            options={
                "ordering": ["id"],
                "constraints": [
                    models.UniqueConstraint(fields=("login", "person", "type_id"), name="pin_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="TargetRange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("identifier", models.CharField(max_length=200)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                (
                    "person",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="accounts.person"),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("person", "identifier"), name="targetrange_identity")
                ],
            },
        ),
        migrations.RunPython(move_history),
        migrations.RunPython(mark_admin_links),
    ]
