"""Reads a takeout, imports it, and sends its batches to a server."""

import gzip
import io
import tempfile
import zipfile
from pathlib import Path

from ingest.files.kinds import open_file
from ingest.importing.runner import import_export
from ingest.models import Import
from ingest.store import rebuild
from ingest.takeout.archive import takeout


def takeout_of(person):
    person.refresh_from_db()
    return b"".join(takeout(person))


def zipped(*bodies):
    """A takeout of these batches."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for number, body in enumerate(bodies, 1):
            archive.writestr(f"{number:07}.ndjson.gz", gzip.compress(body))
    return content.getvalue()


def import_takeout(person, content):
    """As an admin does, with the recalculation that follows."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "upload")).write_bytes(content)
        with open_file(path) as opened:
            import_export(run := Import.objects.create(person=person, by_admin=True), opened)
    person.refresh_from_db()
    if person.days_zone != person.zone:
        rebuild.recalculate_days(person.pk)
    return run


def batches(content):
    packed = zipfile.ZipFile(io.BytesIO(content))
    return [packed.read(name) for name in sorted(packed.namelist()) if name.endswith(".gz")]


def post_all(phone, content):
    for batch in batches(content):
        response = phone.post(batch, {"Content-Encoding": "gzip"})
        assert response.status_code == 200, response.content
