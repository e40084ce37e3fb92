import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_wider_grants"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="token",
            name="live_token_has_one_scope",
        ),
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
        migrations.AddField(
            model_name="token",
            name="login",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="token",
            name="people",
            field=models.ManyToManyField(blank=True, related_name="assistants", to="accounts.person"),
        ),
        migrations.AlterField(
            model_name="token",
            name="kind",
            field=models.CharField(
                choices=[("device", "Device"), ("read", "Read"), ("assistant", "Assistant")], max_length=10
            ),
        ),
        migrations.AddConstraint(
            model_name="token",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("household", False), ("person__isnull", False)),
                    models.Q(("household", True), ("kind", "read"), ("person__isnull", True)),
                    models.Q(("household", False), ("kind", "assistant"), ("person__isnull", True)),
                    ("revoked_at__isnull", False),
                    _connector="OR",
                ),
                name="live_token_has_one_scope",
            ),
        ),
    ]
