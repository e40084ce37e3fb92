from typing import Any

from django.db import migrations, models

from database.constraints import UniqueOnPostgres
from ingest.store import identity


def use_sample_keys(apps: Any, editor: Any) -> None:
    """On SQLite, copy the sample table without its unique index. See `ingest.store.identity`."""
    if editor.connection.vendor != "sqlite":
        return
    database, sequence = editor.connection.connection, "sqlite_sequence WHERE name = 'ingest_sample'"
    last_id = database.execute(f"SELECT name, seq FROM {sequence}").fetchall()
    index = models.UniqueConstraint(fields=["uuid", "person"], name="sample_identity")
    editor.remove_constraint(apps.get_model("ingest", "Sample"), index)
    # The copy would give the ids of the last deleted samples again.
    database.execute(f"DELETE FROM {sequence}")
    database.executemany("INSERT INTO sqlite_sequence VALUES (?, ?)", last_id)
    database.execute(
        "CREATE TABLE ingest_samplekey (key INTEGER, sample_id INTEGER, PRIMARY KEY (key, sample_id)) WITHOUT ROWID"
    )
    database.execute("CREATE TABLE ingest_samplekeystate (generation INTEGER NOT NULL, merged TEXT NOT NULL)")
    identity.rebuild(database)


class Migration(migrations.Migration):
    dependencies = [("ingest", "0005_recently_deleted")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveConstraint(model_name="sample", name="sample_identity"),
                migrations.AddConstraint(
                    model_name="sample",
                    constraint=UniqueOnPostgres(fields=("uuid", "person"), name="sample_identity"),
                ),
            ]
        ),
        migrations.RunPython(use_sample_keys),
    ]
