import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest import catalog
from ingest.importing import uploads
from ingest.models import Import
from pulshealth.server.job_worker import work_once
from tests.support import factories, tables
from tests.support.console import words
from tests.support.state import days

pytestmark = pytest.mark.usefixtures("no_daily_backup")
CORRECTIONS = {"type1": catalog.WEIGHT, "unit1": "lb", "date_order": "dmy", "zone": "Asia/Tokyo"}


def upload(console, person, content):
    file = SimpleUploadedFile("sheet.csv", content.encode() if isinstance(content, str) else content)
    return console.post(f"/admin/people/{person.pk}/import/", {"file": file}, follow=True)


def submit(console, page, **changes):
    values = {field.name: field.value() or "" for field in page.context["form"]}
    address = page.wsgi_request.get_full_path()
    return console.post(address, values | {"shown": page.context["shown"]} | changes, follow=True)


def test_a_makers_table_is_shown_before_it_is_stored(console, person):
    page = upload(console, person, tables.CLARITY)
    assert "a table from Dexcom Clarity" in words(page)
    assert "Blood Glucose 40 mg/dL to 400 mg/dL 3 10 Jun 2024" in words(page)
    assert "40 mg/dL (the monitor's limit)" in words(page)
    assert not Import.objects.exists()
    submit(console, page, confirm="")
    work_once()
    assert [line["added"] for line in Import.objects.get().report] == [3, 1]
    assert "No table is waiting" in words(submit(console, page, confirm=""))
    assert Import.objects.count() == 1


def test_a_zip_is_confirmed_whole(console, person):
    content = tables.zipped({"weight.csv": tables.WITHINGS, "bp.csv": tables.OMRON, "other.csv": "a,b\n"})
    submit(console, upload(console, person, content), confirm="")
    work_once()
    report = Import.objects.get().report
    assert (sum(line["added"] for line in report), report[-1]["type"]) == (8, "other.csv")


def test_corrections_are_shown_first_and_remembered_for_that_person(console, person):
    page = upload(console, person, tables.OWN_SHEET)
    assert "which part of “03/04/2024” is the day" in words(page)
    page = submit(console, page, confirm="", **CORRECTIONS)
    assert re.search(r"3 Apr 2024, 12:00.* 70\.1 kg", words(page))
    assert not Import.objects.exists()
    submit(console, page, confirm="")
    work_once()
    assert days(person, catalog.WEIGHT) == pytest.approx(
        {"2024-04-03": 70.08, "2024-04-04": 70.307}, abs=0.001
    )

    again = upload(console, person, tables.OWN_SHEET)
    assert {name: again.context["form"][name].value() for name in CORRECTIONS} == CORRECTIONS
    assert "13 Apr 2024" in words(upload(console, person, "Day;Mum;Note\n04/13/2024;150;\n"))
    assert "is the day" in words(upload(console, factories.PersonFactory(), tables.OWN_SHEET))


def test_an_open_page_cannot_confirm_a_later_upload_and_cancel_deletes_the_file(console, person):
    before = set(uploads.folder().glob("*.preview"))
    first, second = upload(console, person, tables.CLARITY), upload(console, person, tables.OMRON)
    assert "No table is waiting" in words(submit(console, first, confirm=""))
    submit(console, second, cancel="")
    assert not Import.objects.exists()
    assert set(uploads.folder().glob("*.preview")) == before
