import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import ingest.models.fields


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0005_assistants_and_birth"),
        ("ingest", "0004_sender_of_a_refusal"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ClinicalRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.TextField(blank=True)),
                ("digest", ingest.models.fields.BytesField()),
                ("key", ingest.models.fields.BytesField()),
                ("source", models.TextField(blank=True)),
                ("body", models.TextField()),
                ("is_typed", models.BooleanField(default=False, verbose_name="typed")),
                ("is_current", models.BooleanField(default=True, verbose_name="current")),
                (
                    "login",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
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
            ],
        ),
        migrations.CreateModel(
            name="ClinicalHold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "held_by",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.import",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.person",
                    ),
                ),
                (
                    "record",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.clinicalrecord",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClinicalEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("name", models.TextField()),
                ("time", models.TextField(blank=True)),
                ("loinc", models.TextField(blank=True, verbose_name="LOINC")),
                ("value", models.FloatField(null=True)),
                ("comparator", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                ("unit", models.TextField(blank=True)),
                ("range", models.TextField(blank=True)),
                ("low", models.FloatField(null=True)),
                ("high", models.FloatField(null=True)),
                ("status", models.TextField(blank=True)),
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
                    "record",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.clinicalrecord",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "clinical entries",
            },
        ),
        migrations.CreateModel(
            name="Medicine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                ("name", models.CharField(blank=True, max_length=100)),
                ("joined_to", models.CharField(blank=True, max_length=32)),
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
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("author", models.TextField(blank=True)),
                ("uuid", models.UUIDField(default=uuid.uuid4, verbose_name="UUID")),
                ("first", models.DateField(verbose_name="from")),
                ("last", models.DateField(verbose_name="until")),
                ("text", models.TextField()),
                (
                    "login",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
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
            ],
        ),
        migrations.CreateModel(
            name="TypedSample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", ingest.models.fields.RawUUIDField(verbose_name="UUID")),
                (
                    "login",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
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
            ],
        ),
        migrations.CreateModel(
            name="WorkoutFigures",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("version", models.BigIntegerField()),
                ("figures", ingest.models.fields.JSONTextField()),
                (
                    "person",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.person",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "workout figures",
            },
        ),
        migrations.AddIndex(
            model_name="clinicalrecord",
            index=models.Index(fields=["person", "key"], name="clinicalrecord_by_key"),
        ),
        migrations.AddConstraint(
            model_name="clinicalrecord",
            constraint=models.UniqueConstraint(fields=("person", "digest"), name="clinicalrecord_identity"),
        ),
        migrations.AddConstraint(
            model_name="clinicalhold",
            constraint=models.UniqueConstraint(fields=("record", "held_by"), name="clinicalhold_identity"),
        ),
        migrations.AddIndex(
            model_name="clinicalentry",
            index=models.Index(fields=["person", "kind"], name="clinicalentry_by_kind"),
        ),
        migrations.AddConstraint(
            model_name="medicine",
            constraint=models.UniqueConstraint(fields=("person", "key"), name="medicine_identity"),
        ),
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(fields=("person", "uuid"), name="note_identity"),
        ),
        migrations.AddConstraint(
            model_name="typedsample",
            constraint=models.UniqueConstraint(fields=("person", "uuid"), name="typedsample_identity"),
        ),
    ]
