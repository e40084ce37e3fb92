import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import accounts.zones


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
    ]

    operations = [
        migrations.CreateModel(
            name="Person",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True, verbose_name="user ID")),
                ("label", models.CharField(blank=True, max_length=100, verbose_name="name")),
                (
                    "time_zone",
                    models.CharField(blank=True, max_length=100, validators=[accounts.zones.validate_zone]),
                ),
                (
                    "login",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="added")),
                ("being_deleted", models.BooleanField(default=False)),
                ("name", models.TextField(blank=True, null=True, verbose_name="name on the phone")),
                ("email", models.TextField(blank=True, null=True)),
                ("birth_us", models.BigIntegerField(blank=True, null=True)),
                ("biological_sex", models.TextField(blank=True, null=True)),
                ("imported_fields", models.JSONField(blank=True, default=dict)),
                ("days_zone", models.CharField(blank=True, max_length=100)),
                ("last_sync", models.DateTimeField(blank=True, null=True)),
                ("batches", models.BigIntegerField(default=0)),
                ("uploaded_samples", models.BigIntegerField(default=0)),
            ],
            options={
                "verbose_name_plural": "people",
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="FailureBudget",
            fields=[
                ("client", models.CharField(max_length=100, primary_key=True, serialize=False)),
                ("full_at", models.FloatField(db_index=True)),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(choices=[("device", "Device"), ("read", "Read")], max_length=10)),
                (
                    "person",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="tokens",
                        to="accounts.person",
                    ),
                ),
                ("household", models.BooleanField(default=False)),
                ("label", models.CharField(blank=True, max_length=100)),
                ("prefix", models.CharField(max_length=16)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("last_seen", models.DateTimeField(blank=True, null=True)),
                ("revoked_at", models.DateTimeField(blank=True, null=True, verbose_name="revoked")),
            ],
            options={
                "ordering": ["-id"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("household", False), ("person__isnull", False)),
                            models.Q(("household", True), ("kind", "read"), ("person__isnull", True)),
                            ("revoked_at__isnull", False),
                            _connector="OR",
                        ),
                        name="live_token_has_one_scope",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "person",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, to="accounts.person"
                    ),
                ),
                ("expires_at", models.DateTimeField()),
            ],
        ),
    ]
