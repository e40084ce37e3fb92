"""A coverage-guided run over every parser of input. Needs `pip install atheris`.

python -m benchmarks.fuzz -max_total_time=300
"""

import json
import os
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import atheris
import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
with atheris.instrument_imports(include=["ingest"]):
    django.setup()
    from ingest.files.kinds import open_file
    from ingest.importing.runner import import_export
    from ingest.store.batches import Arrival, store_batch
    from ingest.sync import senders  # noqa: F401
    from ingest.wire.reader import read_batch

from django.db import transaction

from accounts.models import Person
from accounts.refusals import Refusal
from ingest.files.errors import BadExport
from ingest.models import Import
from pulshealth.server.upgrade import migrate
from tests.support import bodies, fitbit, fuzzing, health_connect, tables, workout_files
from tests.support.clients import Phone
from tests.support.exports import import_path

SEEDS = {"batch": fuzzing.BATCH} | {name: text.encode() for name, text in fuzzing.FILES.items()}
SEEDS |= {route: json.dumps(body, indent=1).encode() for route, body in fuzzing.BODIES.items()}
SEEDS |= {name: fitbit.as_bytes(content) for name, content in fitbit.EVERYTHING.items()}
SEEDS["health_connect_export.db"] = health_connect.database(health_connect.EVERYTHING)
SEEDS |= {name: text.encode() for name, text in tables.SEEDS.items()}
SEEDS |= workout_files.SEEDS
NAMES = list(SEEDS)


def one_input(data: bytes) -> None:
    """The first byte picks the file that the rest stands in for."""
    name, content = NAMES[data[0] % len(NAMES) if data else 0], data[1:]
    with transaction.atomic(), tempfile.NamedTemporaryFile() as file:
        person = Person.objects.create()
        with suppress(Refusal, BadExport):
            if name == "batch":
                store_batch(person.pk, *read_batch([content]), Arrival())
            elif name in fuzzing.BODIES:
                bodies.post(Phone(person), name, content)
            elif name in fitbit.EVERYTHING:
                import_path(person, fitbit.write(Path(file.name), fitbit.EVERYTHING | {name: content}))
            elif name in workout_files.SEEDS:
                Path(file.name).write_bytes(workout_files.importable(name, content))
                import_path(person, Path(file.name))
            elif name == "health_connect_export.db":
                import_path(person, health_connect.write(Path(file.name), content))
            elif name in tables.SEEDS:
                Path(file.name).write_bytes(content)
                with open_file(Path(file.name)) as export:
                    import_export(Import.objects.create(person=person), export)
            else:
                with zipfile.ZipFile(file.name, "w") as archive:
                    for member in fuzzing.FILES:
                        archive.writestr(member, content if member == name else SEEDS[member])
                with open_file(Path(file.name)) as export:
                    import_export(Import.objects.create(person=person), export)
        transaction.set_rollback(True)


if __name__ == "__main__":
    migrate()
    corpus = Path(tempfile.mkdtemp(prefix="puls-corpus-"))
    for number, seed in enumerate(SEEDS.values()):
        (corpus / str(number)).write_bytes(bytes([number]) + seed)
    atheris.Setup([*sys.argv, str(corpus)], one_input)
    atheris.Fuzz()
