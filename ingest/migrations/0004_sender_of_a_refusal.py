from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ingest", "0003_keep_what_was_sent"),
    ]

    operations = [
        migrations.AddField(
            model_name="refusedbatch",
            name="sender",
            field=models.SmallIntegerField(
                choices=[
                    (0, "PulsHealth app"),
                    (5, "Apple Health export"),
                    (1, "Health Auto Export"),
                    (2, "Health Connect"),
                    (3, "Shortcut or script"),
                    (4, "Added by hand"),
                ],
                null=True,
            ),
        ),
    ]
