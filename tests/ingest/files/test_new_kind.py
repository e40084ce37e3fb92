"""A new kind of file takes a parser, a policy and a line in the registry, and nothing else."""

import csv
import io
import sys
from datetime import datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from ingest import feeds
from ingest.batch import NewSample, Traits
from ingest.files import kinds
from ingest.files.slices import Slice
from ingest.files.uuids import new_uuids
from ingest.instants import from_datetime
from ingest.models import Import, Kind, Sample
from pulshealth.server.job_worker import work_once
from tests.support import factories
from tests.support.console import words
from tests.support.state import assert_equals_rebuild, days
from tests.support.takeouts import import_takeout, takeout_of

pytestmark = pytest.mark.usefixtures("no_daily_backup")

POLICY = """
from ingest.feeds.policy import Feed

FEED = Feed(number=900, label="A scale's table", rank=35, comes_in_files=True, precision=60_000_000)
"""
TABLE = b"when,kilograms\n2024-06-10T08:00Z,80.5\n2024-06-11T08:00Z,81\n"
WEIGHTS = {"2024-06-10": 80.5, "2024-06-11": 81}


class ScaleTable:
    kind = "scale"
    suffixes = (".scale",)

    @staticmethod
    def recognises(given):
        if given.container:
            return False
        with given.members[0].open() as stream:
            return stream.readline(100) == b"when,kilograms\n"

    def __init__(self, given):
        self.file = given.members[0]
        self.size = self.file.size

    def parser(self, zone, stored_units):
        return self

    def slices(self):
        traits = Traits(factories.WEIGHT, Kind.QUANTITY, "kg", "Bathroom", feed=feeds.by_number(900))
        part, uuids = Slice(done=1), new_uuids()
        with io.TextIOWrapper(self.file.open(), encoding="utf-8") as text:
            for line in csv.DictReader(text):
                when = from_datetime(datetime.fromisoformat(line["when"]))
                part.samples.append(NewSample(next(uuids), when, when, float(line["kilograms"]), traits))
        yield part


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Adds the policy's module and the registry's line, and gives the path of such a file."""
    (tmp_path / "scale.py").write_text(POLICY)
    monkeypatch.setattr(feeds, "__path__", [*feeds.__path__, str(tmp_path)])
    monkeypatch.setattr(kinds, "KINDS", [ScaleTable, *kinds.KINDS])
    feeds.numbered.cache_clear()
    (tmp_path / "weights.csv").write_bytes(TABLE)
    yield tmp_path / "weights.csv"
    sys.modules.pop("ingest.feeds.scale", None)
    feeds.numbered.cache_clear()


def test_it_is_imported_listed_taken_out_and_undone(table, person, console, capsys):
    call_command("import_health", table)
    assert "2 added, 0 already present" in capsys.readouterr().out
    assert days(person, factories.WEIGHT) == WEIGHTS
    run = Import.objects.get()
    assert run.file_kind == "scale"

    other = factories.PersonFactory()
    import_takeout(other, takeout_of(person))
    for owner in (person, other):
        sources = words(console.get(f"/admin/people/{owner.pk}/sources/"))
        assert "Bathroom 2 samples, of 10 Jun 2024 to 11 Jun 2024" in sources
        assert "Through: A scale's table." in sources and "Apple Health export" not in sources

    console.post(f"/admin/people/{person.pk}/imports/{run.pk}/")
    work_once()
    assert not Sample.objects.filter(person=person).exists()
    assert (days(person, factories.WEIGHT), days(other, factories.WEIGHT)) == ({}, WEIGHTS)


def test_it_is_uploaded_twice_beside_the_phone_and_shown_once(table, person, phone, console):
    phone.send(factories.quantity(80.5, factories.ms("2024-06-10 08:00") + 40_000, type=factories.WEIGHT))
    page = f"/admin/people/{person.pk}/import/"
    assert ".scale" in console.get(page).text
    for _ in range(2):
        console.post(page, {"file": SimpleUploadedFile("weights.csv", TABLE)})
        work_once()
    outcomes = []
    for run in Import.objects.order_by("pk"):
        outcomes.append((run.report[0]["added"], run.report[0]["present"]))
    assert outcomes == [(1, 1), (0, 2)]
    assert_equals_rebuild(person)
