from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="BackupEvent",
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
                        choices=[("daily", "Daily"), ("manual", "Manual"), ("restore", "Restore")],
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="time")),
                ("file", models.TextField(blank=True)),
                ("error", models.TextField(blank=True)),
                ("same_disk", models.BooleanField(default=False, verbose_name="on the data's disk")),
                ("data_from", models.DateTimeField(null=True)),
                ("reviewed", models.BooleanField(default=False)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
    ]
