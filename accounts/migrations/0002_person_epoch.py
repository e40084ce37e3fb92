from django.db import migrations, models

import accounts.models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="person",
            name="epoch",
            field=models.BigIntegerField(default=accounts.models.new_epoch),
        ),
    ]
