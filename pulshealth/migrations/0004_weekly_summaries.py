from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pulshealth", "0003_alerts_of_their_own"),
    ]

    operations = [
        migrations.AddField(
            model_name="subscription",
            name="weekly",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="rule",
            name="kind",
            field=models.CharField(
                choices=[
                    ("silent", "A phone is silent for 48 hours"),
                    ("refused", "Batches keep being refused"),
                    ("deleted", "A phone deletes unusually many samples"),
                    ("fall", "A fall"),
                    ("rhythm", "An irregular rhythm notice"),
                    ("fibrillation", "An ECG with atrial fibrillation"),
                    ("pressure", "A very high blood pressure"),
                    ("glucose", "A very low glucose"),
                    ("symptom", "Fainting, or severe chest pain or breathlessness"),
                    ("outside", "A reading outside its target range"),
                    ("skipped", "Doses that are skipped or not logged, or a medicine that stops"),
                    ("trend", "A new trend in vitals or walking"),
                    ("above", "A reading above a value"),
                    ("below", "A reading below a value"),
                    ("up", "A rise within a number of days"),
                    ("down", "A drop within a number of days"),
                    ("missing", "No reading for a number of days"),
                    ("backup", "A backup or its copy failed, or is overdue"),
                    ("disk", "A disk is nearly full"),
                ],
                max_length=20,
            ),
        ),
    ]
