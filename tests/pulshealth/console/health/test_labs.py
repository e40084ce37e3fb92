"""Flags on the Labs pages, and typing, editing and deleting a result."""

import pytest

from accounts.models import Grant
from ingest.models import ClinicalEntry, ClinicalRecord
from tests.support import factories
from tests.support.clinical import import_records, lab
from tests.support.console import logged_in, words

SODIUM = {"test": "Sodium|mmol/L", "result": "128", "date": "2024-01-05"}


@pytest.fixture
def labs(person):
    return f"/admin/people/{person.pk}/labs/"


def stored():
    return list(ClinicalEntry.objects.values_list("value", "unit", "loinc", "flag"))


def test_a_range_that_was_not_understood_says_so_on_every_page(console, person, labs, tmp_path):
    unclear = lab(referenceRange=[{"text": "see note"}])
    critical = lab("2", "Sodium", "2951-2", 118, interpretation=[{"coding": [{"code": "LL"}]}])
    import_records(person, tmp_path, unclear, critical)
    report = f"/admin/people/{person.pk}/report/?from=2024-06-01&to=2024-06-30"
    for path in (labs, f"{labs}test/?test=Potassium", report):
        assert "range not understood" in words(console.get(path)).lower()
    for path in (labs, f"{labs}test/?test=Sodium", report):
        assert "critically low" in words(console.get(path))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({"result": "128 L"}, (128, "mmol/L", "2951-2", "low")),
        ({"result": "118 mmol/L LL"}, (118, "mmol/L", "2951-2", "criticalLow")),
        ({"range": "135 – 145"}, (128, "mmol/L", "2951-2", "low")),
        ({"test": "Glucose|mg/dL", "result": "7.2", "unit": "mmol/L"}, (7.2, "mmol/L", "14749-6", "")),
        ({"test": "Glucose|mg/dL", "result": "7,2 mmol/l"}, (7.2, "mmol/l", "14749-6", "")),
        ({"test": "other", "name": "Volume", "unit": "L", "result": "2 L"}, (2, "L", "", "")),
        ({"test": "other", "name": "Cells", "unit": "/HPF", "result": "3-5"}, (None, "/HPF", "", "")),
        ({"test": "INR|", "result": "1.4 L"}, (1.4, "", "6301-6", "low")),
    ],
)
def test_a_typed_result_is_stored_and_its_edit_form_gives_it_back(console, labs, typed, expected):
    console.post(labs, SODIUM | typed)
    assert stored() == [expected]
    edit = f"{labs}test/?edit={ClinicalRecord.objects.get().pk}"
    assert console.post(edit, console.get(edit).context["form"].initial).status_code == 302
    assert stored() == [expected]


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ({"date": "2150-01-01"}, "in the future"),
        ({"range": "145-135"}, "reversed"),
        ({"range": "1,200-1,400"}, "read in two ways"),
        ({"result": "128 mg/dL", "unit": "meq/L"}, "but the unit says meq/L"),
        ({"test": "other", "name": "Volume", "result": "2 L"}, "low or litres"),
        ({"name": "Chloride"}, "or leave this empty"),
    ],
)
def test_what_is_refused(console, labs, typed, error):
    assert error in words(console.post(labs, SODIUM | typed))
    assert stored() == []


def test_typing_a_result_again_points_to_edit_which_changes_it(console, person, labs):
    carer = Grant.objects.create(
        login=factories.LoginFactory(), person=person, records=True, carer=True
    ).login
    logged_in(carer).post(labs, SODIUM)
    corrected = SODIUM | {"range": "135-145"}
    assert "already there" in words(console.post(labs, corrected))
    console.post(f"{labs}test/?edit={ClinicalRecord.objects.get().pk}", corrected)
    assert stored() == [(128, "mmol/L", "2951-2", "low")]
    assert ClinicalRecord.objects.get().login_id == carer.pk


def test_a_carer_cannot_edit_what_another_typed_and_nobody_an_imported_result(
    console, person, labs, tmp_path
):
    console.post(labs, SODIUM)
    import_records(person, tmp_path, lab())
    typed, imported = ClinicalRecord.objects.order_by("pk")
    carer = Grant.objects.create(
        login=factories.LoginFactory(), person=person, records=True, carer=True
    ).login
    assert logged_in(carer).post(f"{labs}test/?edit={typed.pk}", SODIUM).status_code == 403
    assert console.post(f"{labs}test/?edit={imported.pk}", SODIUM).status_code == 404


def test_deleting_asks_first(console, labs):
    console.post(labs, SODIUM)
    form = {"delete": ClinicalRecord.objects.get().pk}
    assert "Sodium: 128 mmol/L" in words(console.post(f"{labs}test/", form))
    assert len(stored()) == 1
    console.post(f"{labs}test/", form | {"confirmed": "yes"})
    assert stored() == []
