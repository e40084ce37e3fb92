import django.db.models.deletion
from django.db import migrations, models

import ingest.models.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="SampleType",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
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
                ("digest", ingest.models.fields.BytesField()),
                ("identifier", models.TextField()),
                ("kind", models.CharField(blank=True, max_length=20)),
                ("unit", models.TextField(null=True)),
                ("daily", models.CharField(blank=True, max_length=10, verbose_name="daily rule")),
                ("synced_rows", models.BigIntegerField(default=0)),
                ("synced_first", ingest.models.fields.InstantField(null=True)),
                ("synced_last", ingest.models.fields.InstantField(null=True)),
                ("imported_rows", models.BigIntegerField(default=0)),
                ("imported_first", ingest.models.fields.InstantField(null=True)),
                ("imported_last", ingest.models.fields.InstantField(null=True)),
                ("aggregate_rows", models.BigIntegerField(default=0)),
                ("aggregate_first", ingest.models.fields.InstantField(null=True)),
                ("aggregate_last", ingest.models.fields.InstantField(null=True)),
                ("batches", models.BigIntegerField(default=0)),
                ("last_batch_us", ingest.models.fields.InstantField(null=True, verbose_name="last batch")),
                ("aggregate_writes", models.BigIntegerField(default=0)),
                ("longest_us", models.BigIntegerField(default=0, verbose_name="longest sample (µs)")),
            ],
            options={
                "verbose_name": "type",
                "constraints": [
                    models.UniqueConstraint(fields=("person", "digest"), name="sampletype_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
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
                ("digest", ingest.models.fields.BytesField()),
                ("name", models.TextField(null=True)),
                ("bundle_id", models.TextField(null=True, verbose_name="bundle ID")),
                ("imported", models.BooleanField()),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("person", "digest"), name="source_identity")],
            },
        ),
        migrations.CreateModel(
            name="Device",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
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
                ("digest", ingest.models.fields.BytesField()),
                ("name", models.TextField(null=True)),
                ("source_version", models.TextField(null=True)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("person", "digest"), name="device_identity")],
            },
        ),
        migrations.CreateModel(
            name="TimeContext",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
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
                ("digest", ingest.models.fields.BytesField()),
                ("time_zone", models.TextField()),
                ("utc_offset_s", models.IntegerField(verbose_name="UTC offset (s)")),
                ("source", models.TextField()),
                ("confidence", models.TextField()),
                ("tzdb_version", models.TextField(null=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("person", "digest"), name="timecontext_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="MetadataKeys",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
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
                ("digest", ingest.models.fields.BytesField()),
                ("keys", ingest.models.fields.JSONTextField()),
            ],
            options={
                "verbose_name_plural": "metadata keys",
                "constraints": [
                    models.UniqueConstraint(fields=("person", "digest"), name="metadatakeys_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
                (
                    "person",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.person",
                    ),
                ),
                ("file_name", models.CharField(max_length=255, verbose_name="file")),
                ("from_takeout", models.BooleanField(default=False)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("unfinished", "Unfinished"),
                            ("finished", "Finished"),
                            ("undoing", "Undoing"),
                            ("undone", "Undone"),
                        ],
                        default="unfinished",
                        max_length=10,
                    ),
                ),
                ("exported_us", ingest.models.fields.InstantField(default=0, verbose_name="exported")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="started")),
                ("report", models.JSONField(default=list)),
                ("error", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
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
                ("uuid", ingest.models.fields.RawUUIDField(verbose_name="batch ID")),
                (
                    "token",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.token",
                    ),
                ),
                ("received_us", ingest.models.fields.InstantField(verbose_name="received")),
                ("exported_us", ingest.models.fields.InstantField(verbose_name="exported")),
                ("device_id", models.TextField(verbose_name="device")),
                ("client_version", models.TextField(null=True)),
                ("time_zone", models.TextField(null=True)),
                ("label", models.TextField(verbose_name="type")),
                ("reason", models.CharField(max_length=20)),
                ("wake_id", ingest.models.fields.RawUUIDField(null=True, verbose_name="wake ID")),
                ("wake_trigger", models.TextField(null=True)),
                ("accepted", models.IntegerField()),
                ("deleted", models.IntegerField()),
                ("duplicates", models.IntegerField()),
                ("route_points", models.IntegerField()),
                ("series_points", models.IntegerField()),
                ("aggregate_samples", models.IntegerField(verbose_name="aggregates")),
                ("activity_summaries", models.IntegerField(verbose_name="ring days")),
                ("duration_ms", models.IntegerField(verbose_name="duration (ms)")),
            ],
            options={
                "verbose_name_plural": "batches",
                "indexes": [
                    models.Index(fields=["received_us"], name="batch_by_time"),
                    models.Index(fields=["person", "received_us"], name="batch_by_person"),
                ],
                "constraints": [models.UniqueConstraint(fields=("uuid", "person"), name="batch_identity")],
            },
        ),
        migrations.CreateModel(
            name="RefusedBatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.person",
                    ),
                ),
                (
                    "token",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.token",
                    ),
                ),
                ("uuid", ingest.models.fields.RawUUIDField(null=True, verbose_name="batch ID")),
                ("received_us", ingest.models.fields.InstantField(verbose_name="received")),
                ("address", models.CharField(max_length=64)),
                ("status", models.SmallIntegerField()),
                ("reason", models.TextField()),
            ],
            options={
                "verbose_name_plural": "refused batches",
            },
        ),
        migrations.CreateModel(
            name="DailyValue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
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
                ("date", models.DateField()),
                ("value", models.FloatField()),
                (
                    "origin",
                    models.CharField(choices=[("phone", "Phone"), ("samples", "Samples")], max_length=7),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["date"], name="dailyvalue_by_time"),
                    models.Index(fields=["person", "date"], name="dailyvalue_by_person"),
                ],
                "constraints": [models.UniqueConstraint(fields=("type", "date"), name="dailyvalue_identity")],
            },
        ),
        migrations.CreateModel(
            name="Series",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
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
                ("workout_uuid", ingest.models.fields.RawUUIDField(verbose_name="workout UUID")),
                ("first_us", ingest.models.fields.InstantField(null=True, verbose_name="first point")),
                ("last_us", ingest.models.fields.InstantField(null=True, verbose_name="last point")),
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
                "verbose_name_plural": "series",
                "constraints": [
                    models.UniqueConstraint(fields=("person", "workout_uuid", "type"), name="series_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="DayCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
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
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.source",
                    ),
                ),
                ("start_us", ingest.models.fields.InstantField(verbose_name="UTC day")),
                ("samples", models.IntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["start_us"], name="daycount_by_time"),
                    models.Index(fields=["person", "start_us"], name="daycount_by_person"),
                    models.Index(fields=["source", "start_us"], name="daycount_by_source"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("type", "start_us", "source"), name="daycount_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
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
                ("uuid", ingest.models.fields.RawUUIDField(verbose_name="UUID")),
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("end_us", ingest.models.fields.InstantField(verbose_name="end")),
                ("value", models.FloatField(null=True)),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.source",
                    ),
                ),
            ],
            options={
                "verbose_name": "deleted sample",
                "indexes": [models.Index(fields=["type", "start_us"], name="tombstone_by_type")],
                "constraints": [
                    models.UniqueConstraint(fields=("uuid", "person"), name="tombstone_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="Aggregate",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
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
                ("func", models.CharField(max_length=10)),
                ("interval_value", models.BigIntegerField()),
                ("interval_unit", models.CharField(max_length=6)),
                ("device_filter", models.CharField(max_length=6)),
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("end_us", ingest.models.fields.InstantField(verbose_name="end")),
                ("value", models.FloatField(null=True)),
                ("unit", models.TextField(null=True)),
                (
                    "start_context",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.timecontext",
                    ),
                ),
                (
                    "end_context",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.timecontext",
                    ),
                ),
                ("written", models.BigIntegerField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["start_us"], name="aggregate_by_time"),
                    models.Index(fields=["person", "start_us"], name="aggregate_by_person"),
                    models.Index(fields=["type", "start_us"], name="aggregate_by_type"),
                ],
                "constraints": [
                    models.UniqueConstraint(
                        fields=(
                            "type",
                            "func",
                            "interval_value",
                            "interval_unit",
                            "device_filter",
                            "start_us",
                        ),
                        name="aggregate_identity",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ImportedRingDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField()),
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("move_kcal", models.FloatField(null=True)),
                ("move_goal_kcal", models.FloatField(null=True)),
                ("exercise_min", models.FloatField(null=True)),
                ("exercise_goal_min", models.FloatField(null=True)),
                ("stand_hours", models.FloatField(null=True)),
                ("stand_goal_hours", models.FloatField(null=True)),
                ("move_mode", models.SmallIntegerField(null=True)),
                ("move_time_min", models.FloatField(null=True)),
                ("move_time_goal_min", models.FloatField(null=True)),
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
                    "imported_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.import",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("imported_by", "date"), name="importedringday_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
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
                ("uuid", ingest.models.fields.RawUUIDField(verbose_name="UUID")),
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("end_us", ingest.models.fields.InstantField(verbose_name="end")),
                ("value", models.FloatField(null=True)),
                (
                    "source",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.source",
                    ),
                ),
                (
                    "kind",
                    models.SmallIntegerField(
                        choices=[
                            (0, "quantity"),
                            (1, "category"),
                            (2, "workout"),
                            (3, "heartbeatSeries"),
                            (4, "ecg"),
                            (5, "stateOfMind"),
                            (6, "medicationDose"),
                        ]
                    ),
                ),
                (
                    "device",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.device",
                    ),
                ),
                (
                    "start_context",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.timecontext",
                    ),
                ),
                (
                    "end_context",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.timecontext",
                    ),
                ),
                (
                    "metadata_keys",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.metadatakeys",
                    ),
                ),
                ("metadata_values", ingest.models.fields.JSONTextField(null=True)),
                ("user_entered", models.BooleanField(verbose_name="entered by hand")),
                (
                    "imported_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.import",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["type", "start_us"], name="sample_by_type"),
                    models.Index(
                        condition=models.Q(("imported_by__isnull", False)),
                        fields=["imported_by"],
                        name="sample_by_import",
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("uuid", "person"), name="sample_identity")],
            },
        ),
        migrations.CreateModel(
            name="Job",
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
                            ("recut", "Re-cut days"),
                            ("erase", "Delete a person"),
                            ("import", "Import"),
                            ("undo", "Undo an import"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=10,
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
                (
                    "subject",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.import",
                    ),
                ),
                ("percent", models.SmallIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
            ],
        ),
        migrations.CreateModel(
            name="Route",
            fields=[
                ("id", models.AutoField(primary_key=True, serialize=False)),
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
                ("workout_uuid", ingest.models.fields.RawUUIDField(verbose_name="workout UUID")),
                ("first_us", ingest.models.fields.InstantField(null=True, verbose_name="first point")),
                ("last_us", ingest.models.fields.InstantField(null=True, verbose_name="last point")),
                (
                    "imported_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.import",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("person", "workout_uuid"), name="route_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="RingDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("date", models.DateField()),
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("move_kcal", models.FloatField(null=True)),
                ("move_goal_kcal", models.FloatField(null=True)),
                ("exercise_min", models.FloatField(null=True)),
                ("exercise_goal_min", models.FloatField(null=True)),
                ("stand_hours", models.FloatField(null=True)),
                ("stand_goal_hours", models.FloatField(null=True)),
                ("move_mode", models.SmallIntegerField(null=True)),
                ("move_time_min", models.FloatField(null=True)),
                ("move_time_goal_min", models.FloatField(null=True)),
                (
                    "context",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.timecontext",
                    ),
                ),
                (
                    "imported_by",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.import",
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
            options={
                "constraints": [models.UniqueConstraint(fields=("person", "date"), name="ringday_identity")],
            },
        ),
        migrations.CreateModel(
            name="SeriesPoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "series",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.series",
                    ),
                ),
                ("time_us", ingest.models.fields.InstantField(verbose_name="time")),
                ("value", models.FloatField()),
                (
                    "context",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.timecontext",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("series", "time_us"), name="seriespoint_identity")
                ],
            },
        ),
        migrations.CreateModel(
            name="Workout",
            fields=[
                (
                    "sample",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ingest.sample",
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
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("activity_type", models.TextField(verbose_name="activity")),
                ("duration_s", models.FloatField(verbose_name="duration (s)")),
                ("distance_m", models.FloatField(null=True, verbose_name="distance (m)")),
                ("energy_kcal", models.FloatField(null=True, verbose_name="energy (kcal)")),
                ("extras", ingest.models.fields.PackedField()),
            ],
            options={
                "indexes": [
                    models.Index(fields=["start_us"], name="workout_by_time"),
                    models.Index(fields=["person", "start_us"], name="workout_by_person"),
                ],
            },
        ),
        migrations.CreateModel(
            name="HeartbeatSeries",
            fields=[
                (
                    "sample",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ingest.sample",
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
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("beats", ingest.models.fields.PackedField()),
            ],
            options={
                "verbose_name_plural": "heartbeat series",
                "indexes": [
                    models.Index(fields=["start_us"], name="heartbeatseries_by_time"),
                    models.Index(fields=["person", "start_us"], name="heartbeatseries_by_person"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Ecg",
            fields=[
                (
                    "sample",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ingest.sample",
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
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("classification", models.TextField(null=True)),
                ("average_heart_rate", models.FloatField(null=True)),
                ("sampling_hz", models.FloatField(null=True, verbose_name="sampling (Hz)")),
                ("symptoms_status", models.TextField(null=True)),
                ("points", models.IntegerField()),
                ("voltages_uv", ingest.models.fields.PackedField(verbose_name="voltages (µV)")),
            ],
            options={
                "verbose_name": "ECG",
                "indexes": [
                    models.Index(fields=["start_us"], name="ecg_by_time"),
                    models.Index(fields=["person", "start_us"], name="ecg_by_person"),
                ],
            },
        ),
        migrations.CreateModel(
            name="StateOfMind",
            fields=[
                (
                    "sample",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ingest.sample",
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
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("kind", models.TextField()),
                ("valence", models.FloatField(null=True)),
                ("valence_classification", models.TextField(null=True)),
                ("labels", ingest.models.fields.JSONTextField()),
                ("associations", ingest.models.fields.JSONTextField()),
            ],
            options={
                "verbose_name_plural": "states of mind",
                "indexes": [
                    models.Index(fields=["start_us"], name="stateofmind_by_time"),
                    models.Index(fields=["person", "start_us"], name="stateofmind_by_person"),
                ],
            },
        ),
        migrations.CreateModel(
            name="MedicationDose",
            fields=[
                (
                    "sample",
                    models.OneToOneField(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="ingest.sample",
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
                ("start_us", ingest.models.fields.InstantField(verbose_name="start")),
                ("medication", models.TextField(null=True)),
                ("medication_uuid", models.UUIDField(null=True, verbose_name="medication ID")),
                ("status", models.TextField(null=True)),
                ("scheduled_us", ingest.models.fields.InstantField(null=True, verbose_name="scheduled")),
                (
                    "scheduled_context",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.timecontext",
                    ),
                ),
                ("dose_quantity", models.FloatField(null=True)),
                ("dose_unit", models.TextField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["start_us"], name="medicationdose_by_time"),
                    models.Index(fields=["person", "start_us"], name="medicationdose_by_person"),
                ],
            },
        ),
        migrations.CreateModel(
            name="RoutePoint",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "route",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.route",
                    ),
                ),
                ("time_us", ingest.models.fields.InstantField(verbose_name="time")),
                ("latitude", models.FloatField()),
                ("longitude", models.FloatField()),
                ("altitude", models.FloatField(null=True)),
                ("horizontal_accuracy", models.FloatField(null=True)),
                ("vertical_accuracy", models.FloatField(null=True)),
                ("speed", models.FloatField(null=True)),
                ("course", models.FloatField(null=True)),
                (
                    "context",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ingest.timecontext",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("route", "time_us"), name="routepoint_identity")
                ],
            },
        ),
    ]
