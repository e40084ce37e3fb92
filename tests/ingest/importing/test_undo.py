import gzip
import io
import zipfile
from itertools import permutations

import pytest

from accounts.models import Person
from ingest.files.errors import BadExport
from ingest.importing import undo
from ingest.models import HeldRange, Import, RoutePoint, Sample
from ingest.takeout.archive import takeout
from pulshealth.server.job_worker import work_once
from tests.support import exports as x
from tests.support import factories as f
from tests.support.clients import Phone
from tests.support.factories import DAY, HOUR, T0
from tests.support.state import assert_equals_rebuild, days, row_counts

GPX = {"workout-routes/run.gpx": x.gpx(1, 2, 3)}


def test_undoing_a_cut_export_leaves_the_whole_one(person, tmp_path, load):
    elements = (
        x.me(),
        x.record(5),
        x.workout(x.route()),
        x.record(61, type=f.PULSE, unit="count/min"),
        x.record(7, T0),
    )
    with pytest.raises(BadExport):
        x.import_path(person, x.export_zip(tmp_path, x.xml(*elements)[:-60], files=GPX))
    whole = load(*elements, files=GPX)
    undo.undo(Import.objects.get(state="unfinished"))
    assert (days(person), days(person, f.PULSE)) == ({"2024-06-10": 12}, {"2024-06-10": 61})
    assert (RoutePoint.objects.count(), Person.objects.get().biological_sex) == (3, "female")
    assert_equals_rebuild(person)

    undo.undo(whole)
    assert set(row_counts()) == {"ChangedDay", "Import", "SampleType"}
    assert Person.objects.get().biological_sex is None


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_after_each_undo_exactly_the_rows_of_the_other_imports_remain(load, order):
    files = [{1, 2, 3, 4}, {2, 4, 5}, {1, 2, 5, 6}]
    runs = [load(*(x.record(n, T0 + n * HOUR) for n in sorted(values))) for values in files]
    for number in order:
        undo.undo(runs[number])
        files[number] = set()
        assert sorted(Sample.objects.values_list("value", flat=True)) == sorted(set().union(*files))


def test_a_long_run_of_held_rows_is_one_range(load):
    for _ in range(2):
        load(*(x.record(1, T0 + n * HOUR) for n in range(100)))
    assert HeldRange.objects.count() == 1


def test_a_takeout_holds_its_rows_too(person, phone, load):
    run = load(x.record(5))
    archive = zipfile.ZipFile(io.BytesIO(b"".join(takeout(person))))
    for name in archive.namelist()[1:]:
        assert phone.post(gzip.decompress(archive.read(name))).status_code == 200
    undo.undo(run)
    assert days(person) == {"2024-06-10": 5}


def test_a_zone_set_during_an_undo_leaves_no_daily_values_behind(person, load, settings):
    settings.PULS_BACKUP_KEEP = 0
    run = load(*(x.record(70, T0 + 2 * n * DAY + HOUR, type=f.WEIGHT, unit="kg") for n in range(50)))
    Phone(person).send(type="probe", timeZoneID="America/Lima")
    undo.undo(run)
    work_once()
    assert days(person, f.WEIGHT) == {}
