import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0002_person_epoch"),
        ("auth", "0012_alter_user_first_name_max_length"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
    ]
