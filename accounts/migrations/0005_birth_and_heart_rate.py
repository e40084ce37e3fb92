from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_wider_grants"),
    ]

    operations = [
        migrations.AddField(
            model_name="person",
            name="born",
            field=models.DateField(blank=True, null=True, verbose_name="date of birth"),
        ),
        migrations.AddField(
            model_name="person",
            name="max_heart_rate",
            field=models.SmallIntegerField(blank=True, null=True, verbose_name="maximum heart rate"),
        ),
    ]
