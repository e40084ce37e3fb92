"""Typing readings, medicines and labs in German and Spanish, and a report in a language of its own."""

import re
from uuid import uuid4

import pytest

from accounts.models import Preferences, TargetRange
from ingest import catalog
from ingest.models import ClinicalEntry, ClinicalRecord, MedicinePlan, Sample
from tests.support import factories
from tests.support.clinical import import_records, lab
from tests.support.console import logged_in, type_path, words

LANGUAGES = ["en", "de", "es"]
SODIUM = {"test": "Sodium|mmol/L", "result": "128", "date": "2024-01-05"}
MEDICINE = {
    "name": "Ramipril",
    "amount": "1",
    "form": "tablet",
    "rhythm": "daily",
    "times": "8",
    "first_day": "2025-01-01",
}
JUNE = {"from": "2024-06-01", "to": "2024-06-30"}


@pytest.fixture
def base(person):
    return f"/admin/people/{person.pk}/"


def speaking(language):
    login = factories.LoginFactory(is_superuser=True)
    Preferences.objects.create(login=login, language=language)
    return logged_in(login)


def as_shown(page, name="form"):
    """What a browser sends if nothing is changed."""
    sent = {field.name: field.value() for field in page.context[name] if field.value() is not None}
    # The page's language has ended by now, so numbers are taken from its text.
    return sent | dict(re.findall(r'<input type="text" name="(\w+)" value="([^"]*)"', page.text))


def stored_labs():
    return list(ClinicalEntry.objects.order_by("pk").values_list("value", "low", "high", "flag"))


@pytest.mark.parametrize(("language", "shown"), [("en", "72.125"), ("de", "72,1250"), ("es", "72,1250")])
def test_a_reading_takes_either_mark_and_is_saved_again_unchanged(base, language, shown):
    client, path = speaking(language), f"{base}readings/?type={catalog.WEIGHT}"
    assert client.post(path, {"value": "72,125"}).context["form"].errors
    client.post(path, {"value": "72,1250", "time": "2024-06-10T08:00"})
    edit = client.get(path).context["table"].rows[0][0]
    sent = as_shown(client.get(edit))
    assert sent["value"] == shown
    assert client.post(edit, sent).status_code == 302
    client.post(path, {"value": "73.5", "time": "2024-06-11T08:00"})
    assert sorted(Sample.objects.values_list("value", flat=True)) == [72.125, 73.5]


def test_a_symptom_is_offered_again_as_it_was(base):
    client, path = speaking("de"), f"{base}readings/?type=HKCategoryTypeIdentifierHeadache"
    page = client.post(path, {"value": "3"}, follow=True)
    assert "Messwert hinzugefügt: Kopfschmerzen." in words(page)
    assert '<option value="3" selected>' in client.get(page.context["table"].rows[0][0]).text


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_target_takes_either_mark_and_is_saved_again_unchanged(person, phone, language):
    phone.send(factories.quantity(3, type=catalog.WEIGHT))
    client, path = speaking(language), type_path(person, catalog.WEIGHT)
    client.post(path, {"target": "", "low": "3,1250", "high": "4.5"})
    sent = as_shown(client.get(path), "target_form")
    assert client.post(path, sent | {"target": ""}).status_code == 302
    assert list(TargetRange.objects.values_list("low", "high")) == [(3.125, 4.5)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_amount_takes_a_comma_and_is_saved_again_unchanged(base, language):
    client = speaking(language)
    client.post(f"{base}medicines/add/", MEDICINE | {"uuid": uuid4(), "amount": "1,1250"})
    edit = f"{base}medicines/{MedicinePlan.objects.get().pk}/"
    client.post(edit, as_shown(client.get(edit)))
    assert list(MedicinePlan.objects.values_list("amount", flat=True)) == [1.125, 1.125]


@pytest.mark.parametrize(
    ("language", "typed", "minutes"),
    [
        ("de", "8 Uhr, 20.30 Uhr", [480, 1230]),
        ("de", "8:00,20:00", [480, 1200]),
        ("es", "8h; 14:15 horas, 9 p. m.", [480, 855, 1260]),
        ("en", "8,20", [480, 1200]),
        ("de", "8 Uhr 15", None),
        ("de", "8,15", None),
        ("es", "8h15", None),
        ("es", "8 y 15", None),
    ],
)
def test_times_of_day_are_read_or_refused(base, language, typed, minutes):
    page = speaking(language).post(f"{base}medicines/add/", MEDICINE | {"uuid": uuid4(), "times": typed})
    assert MedicinePlan.objects.values_list("times", flat=True).first() == minutes
    if minutes is None:
        assert "08:00, 20:00" in page.context["form"].errors["times"][0]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({"result": "5,4", "range": "3,5-5.1"}, [(5.4, 3.5, 5.1, "high")]),
        ({"result": "1.234,5", "range": "1 000-2 000"}, [(1234.5, 1000, 2000, "normal")]),
        ({"result": "128 niedrig"}, [(128, None, None, "low")]),
        ({"result": "Positiv", "range": "negativ"}, [(None, None, None, "abnormal")]),
        ({"result": "250.000"}, []),
        ({"range": "4.000-10.000"}, []),
    ],
)
def test_a_lab_result_in_german(base, typed, expected):
    speaking("de").post(f"{base}labs/", SODIUM | typed)
    assert stored_labs() == expected


@pytest.mark.parametrize(
    ("language", "shown"), [("en", "1.005-1.030"), ("de", "1,005-1,030"), ("es", "1,005-1,030")]
)
def test_a_lab_result_is_saved_again_unchanged(console, base, language, shown):
    console.post(f"{base}labs/", SODIUM | {"result": "1.025", "range": "1.005-1.030"})
    client, edit = speaking(language), f"{base}labs/test/?edit={ClinicalRecord.objects.get().pk}"
    assert shown in words(client.get(f"{base}labs/test/?test=Sodium"))
    sent = as_shown(client.get(edit))
    assert sent["range"] == shown
    assert client.post(edit, sent).status_code == 302
    assert stored_labs() == [(1.025, 1.005, 1.03, "normal")]


def test_a_test_is_the_same_by_its_name_in_any_language(console, base):
    for day, name in enumerate(["Potassium", "kalium", "Potasio"], 1):
        typed = {"test": "other", "name": name, "unit": "mmol/l", "result": "4,2", "date": f"2024-01-0{day}"}
        console.post(f"{base}labs/", typed)
    assert list(ClinicalEntry.objects.values_list("name", "loinc")) == [("Potassium", "2823-3")] * 3
    (tile,) = speaking("de").get(f"{base}labs/").context["tests"]
    assert (tile["name"], tile["value"]) == ("Kalium", "4,2 mmol/l")


def test_today_finds_a_translated_name_without_its_accent(base):
    page = speaking("es").get(f"{base}today/", {"search": "oxigeno sangre"})
    assert page.context["matches"] == [(catalog.OXYGEN, "Oxígeno en sangre")]
    assert '<html lang="es">' in page.text


def test_the_sheet_has_its_own_language_and_the_form_keeps_the_logins(person, phone, base, tmp_path):
    phone.send(factories.quantity(72.5, type=catalog.WEIGHT), *factories.pressure(130, 70, factories.T0))
    import_records(person, tmp_path, lab(value=4.2))
    chosen = JUNE | {"language": "de", "sections": ["weight", "records"]}
    page = speaking("es").get(f"{base}report/", chosen).text
    form, sheet = page.split('<article id="report"')
    assert "Idioma del informe" in form and "Tensión arterial" in form
    assert re.search("<title> *Gesundheitsbericht: ", form)
    for part in ('lang="de"', "1. Juni 2024", "72,5", "Kalium: 4,2", "enthalten: Blutdruck."):
        assert part in sheet
    assert r'"Seite\000020" counter(page) "\000020von\000020" counter(pages) ""' in sheet


def test_a_report_is_in_the_logins_language_unless_another_is_chosen(base):
    client = speaking("es")
    assert "Informe de salud:" in words(client.get(f"{base}report/"))
    assert "language" in client.get(f"{base}report/", {"language": "xx"}).context["form"].errors


def test_the_fhir_download_stays_english(person, phone, base, tmp_path):
    phone.send(factories.quantity(72.5, type=catalog.WEIGHT))
    import_records(person, tmp_path, lab())
    chosen = JUNE | {"fhir": ""}
    english = speaking("en").get(f"{base}report/", chosen).json()
    german = speaking("de").get(f"{base}report/", chosen | {"language": "de"}).json()
    assert len(english["entry"]) == 3
    assert german["entry"] == english["entry"]
