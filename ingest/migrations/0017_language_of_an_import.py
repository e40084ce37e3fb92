from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ingest", "0016_table_choices")]

    operations = [
        migrations.AddField(
            model_name="import",
            name="language",
            field=models.CharField(blank=True, default="", max_length=10),
        ),
    ]
